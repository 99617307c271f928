/* Chooses which of a warp's paths runs. The one furthest behind goes first, so divergent lanes
 * meet again as soon as they can; one that only waits for another thread lets the others go. */
#include "machine/internal.h"
#include "support/map.h"

enum { TURN_INSTRUCTIONS = 1 << 15, TURNS_BEFORE_YIELD = 64 };

void warp_problem(Warp *warp, Problem problem) {
    Run *run = warp->worker->run;
    if (warp->now.op && warp->now.op->ordering.is_bulk)
        problem.lane = warp->bulk.lane;
    if (problem.fault ? run_stop(run, problem.fault) : !run->stopped)
        NOTIFY(warp->worker, problem, warp, &problem);
}

/* A compare-and-swap in managed memory is far likelier to be a lock among the kernel's threads. */
static bool polls_host(const Warp *warp) {
    const Op *op = warp->now.op;
    const Allocation *allocation = warp->worker->patterns[op->pattern].region.allocation;
    return allocation && memory_host_can_reach(allocation) &&
           (allocation->kind != MEMORY_MANAGED ||
            !(ptx_has(op->ptx, MOD_CAS) || ptx_has(op->ptx, MOD_EXCH)));
}

/* The halves of a 64-bit value count as two. */
VECTORISED static uint64_t hash_lanes(const void *values, unsigned width, Lanes lanes) {
    Eight hash = {0};
    for (unsigned i = 0; i < width; i++) {
        Eight mask = width == 8 ? (Eight)FOUR_MASK(lanes, i) : EIGHT_MASK(lanes, i);
        hash = ((hash ^ hash >> 15) + (((const Eight *)values)[i] & mask)) * 0x9e3779b1U;
    }
    Four parts = (Four)hash;
    return hash_mix(hash_mix(hash_mix(hash_mix(lanes, parts[0]), parts[1]), parts[2]), parts[3]);
}

void warp_note_poll(Warp *warp, Lanes lanes) {
    const Frame *frame = warp->now.frame;
    const Op *op = warp->now.op;
    uint64_t hash = warp->polled + op->id;
    const Register read[] = {op->in[0], op->out[0]};
    for (size_t i = 0; i < COUNT_OF(read); i++)
        hash = hash_mix(
            hash, hash_lanes(frame_register(frame, read[i]), frame_width(frame, read[i]), lanes));
    warp->polled = hash << 1 | 1;
    warp->host_polled_at = polls_host(warp) ? warp->block->instructions + 1 : 0;
}

/* A field at a time, as in warp_add_path. */
INLINE void make_current(Warp *warp, const volatile Path *path) {
    warp->now = (Path){path->op, path->frame, path->lanes, PATH_READY};
}

/* Moves the path that is furthest behind to `now`; `*limit` is where it would catch up another. */
static bool take_path(Warp *warp, const Op **limit) {
    *limit = NO_LIMIT;
    if (warp->path_count == 1 && warp->paths->state == PATH_READY) {
        make_current(warp, warp->paths);
        warp->path_count = 0;
        return true;
    }
    Path *first = NULL;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (!first || path_is_behind(path, first)))
            first = path;
    if (!first)
        return false;
    make_current(warp, first);
    *first = warp->paths[--warp->path_count];
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && path->frame == warp->now.frame && path->op < *limit)
            *limit = path->op;
    return true;
}

static bool wake_yielded(Warp *warp) {
    bool any = false;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state == PATH_YIELDED) {
            path->state = PATH_READY;
            any = true;
        }
    }
    return any;
}

Turn warp_run(Warp *warp) {
    const Run *run = warp->worker->run;
    uint64_t deadline = warp->block->instructions + TURN_INSTRUCTIONS;
    Turn reason = TURN_SPINNING;
    while (warp->path_count && !run->stopped) {
        if (warp->path_count == 1 && warp->paths->state == PATH_AT_BARRIER)
            break;
        const Op *limit;
        if (take_path(warp, &limit)) {
            Turn turn = execute_path(warp, limit, deadline);
            if (turn == TURN_DONE)
                continue;
            /* Yielding splits a warp for good, so a path that is merely slow seldom does. */
            bool yields = turn != TURN_TIMED_OUT || ++warp->turns % TURNS_BEFORE_YIELD == 0;
            warp->now.state = yields ? PATH_YIELDED : PATH_READY;
            warp_add_path(warp, warp->now);
            if (!yields)
                return turn;
            reason = turn < reason ? turn : reason;
            deadline = warp->block->instructions + TURN_INSTRUCTIONS;
        } else if (!collective_resume(warp, false)) {
            if (wake_yielded(warp))
                return reason;
            if (!collective_resume(warp, true))
                break;
        }
    }
    return TURN_DONE;
}
