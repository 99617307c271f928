/* A block's barriers. Threads that have exited hold none of them up. */
#include "machine/internal.h"

#include <string.h>

void barrier_arrive(Warp *warp) {
    Path path = warp->now;
    unsigned lane = __builtin_ctz(path.lanes);
    unsigned number = path.op->ptx->opcode == PTX_WGMMA ? WARPGROUP_BARRIERS + warp->index / 4
                      : ptx_has(path.op->ptx, MOD_CLUSTER)
                          ? CLUSTER_BARRIER
                          : frame_read(path.frame, path.op->in[0], lane) % NAMED_BARRIERS;
    uint32_t expected = frame_read(path.frame, path.op->in[1], lane);
    warp->block->barriers[number].reduces |= path.op->out_count > 0;
    if (ptx_has(path.op->ptx, MOD_ARRIVE)) {
        barrier_count(warp, number, expected);
        warp_add_path(warp, path_after(&path, path.lanes));
    } else {
        barrier_wait(warp, path.op, number, expected);
    }
}

/* A barrier that is given a number of threads counts whole warps. */
static bool is_complete(const Block *block, const Barrier *barrier) {
    uint32_t present = 0;
    bool all = true;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        bool is_here = !(block->warps[i].alive & ~barrier->arrived[i]);
        all &= is_here;
        present += is_here && barrier->arrived[i] ? WARP_SIZE : 0;
    }
    return all || (barrier->expected && present >= barrier->expected);
}

static void reduce(Block *block, const Barrier *barrier) {
    uint32_t threads = 0;
    uint32_t votes = 0;
    FOR_WAITING(warp, path, block, barrier) {
        if (path->op->out_count) {
            const Lanes *predicate = frame_register(path->frame, path->op->in[2]);
            threads += __builtin_popcount(path->lanes);
            votes += __builtin_popcount(path->lanes & *predicate);
        }
    }
    FOR_WAITING(warp, path, block, barrier) {
        const Op *op = path->op;
        FOR_EACH_LANE (lane, op->out_count ? path->lanes : 0) {
            uint32_t result = ptx_has(op->ptx, MOD_POPC)  ? votes
                              : ptx_has(op->ptx, MOD_AND) ? votes == threads
                                                          : votes != 0;
            frame_write(path->frame, op->out[0], lane, result);
        }
    }
}

static void release(Block *block, Barrier *barrier) {
    if (barrier->reduces)
        reduce(block, barrier);
    FOR_WAITING(warp, path, block, barrier) {
        path->op = path->op->successors[false];
        path->state = PATH_READY;
    }
    memset(barrier->arrived, 0, sizeof barrier->arrived);
    barrier->reduces = false;
}

bool barrier_release(Worker *worker, Block *block) {
    bool any = false;
    FOR_EACH_LANE (number, block->barriers_in_use) {
        if (is_complete(block, &block->barriers[number]) &&
            (number != CLUSTER_BARRIER || cluster_pass_barrier(block))) {
            if (number < WARPGROUP_BARRIERS)
                NOTIFY(worker, releasing, block, number);
            release(block, &block->barriers[number]);
            block->barriers_in_use &= ~(1U << number);
            any = true;
        }
    }
    return any;
}
