/* A block: its shared memory, and its warps, which take turns in a fixed order. */
#include "machine/internal.h"

#include <string.h>

Block *block_new(Worker *worker) {
    const Run *run = worker->run;
    uint32_t warps = (thread_count(run->launch) + WARP_SIZE - 1) / WARP_SIZE;
    Block *block = must_allocate(1, sizeof(Block) + warps * sizeof(Warp));
    block->slot = worker->blocks.count;
    block->warp_count = warps;
    block->shared = must_allocate_aligned(run->shared_bytes);
    block->array_count = run->kernel->shared.count;
    block->arrays = NEW(Region, block->array_count);
    for (uint32_t i = 0; i < block->array_count; i++) {
        const SharedArray *array = &run->kernel->shared.items[i];
        block->arrays[i] =
            (Region){shared_address(i, array->offset),
                     array->is_dynamic ? run->launch->dynamic_shared_bytes : array->size,
                     block->shared + array->offset,
                     SPACE_SHARED,
                     NULL,
                     array,
                     block};
    }
    for (uint32_t i = 0; i < warps; i++)
        block->warps[i] = (Warp){.block = block, .worker = worker, .index = i};
    return block;
}

void block_start(Worker *worker, Block *block, uint64_t number) {
    const Run *run = worker->run;
    block->number = number;
    block->index = launch_block_index(run->launch, number);
    block->instructions = block->surcharge = 0;
    FOR_EACH_LANE (barrier, block->barriers_in_use)
        block->barriers[barrier] = (Barrier){0};
    block->barriers_in_use = block->cluster_barriers = 0;
    block->cluster_has_ended = false;
    memset(block->shared, JUNK, run->shared_bytes);
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->warps[i].watchers = worker->subscribers.always_watching;
    NOTIFY(worker, block_started, block);
    frame_start_warps(block);
}

/* A loop's test is on the line of its `for` or `while`: at its end once optimised, else at its
 * head. */
static const Op *loop_test(const Ops *ops, uint32_t head, const Op *end) {
    for (const Op *op = &ops->items[head]; op < end && end->kind != OP_BRANCH; op++)
        if (op->kind == OP_BRANCH && (&ops->items[op->next] > end || &ops->items[op->target] > end))
            return op;
    return end;
}

/* The line of the outermost loop around the warp that has gone round very often. */
static uint32_t endless_loop(const Warp *warp) {
    enum { MANY_ROUNDS = 1000 };
    uint32_t site = path_site(&warp->now);
    for (Path at = warp->now; at.frame; at = (Path){at.frame->call, at.frame->caller, 0, 0}) {
        const Ops *ops = &at.frame->routine->ops;
        uint32_t inside = at.op - ops->items;
        for (; at.op < ops->items + ops->count; at.op++) {
            uint32_t successors[2];
            for (unsigned n = op_ends_block(at.op) ? op_successors(at.op, successors) : 0; n-- > 0;)
                if (successors[n] <= inside && warp->worker->rounds[at.op->id] > MANY_ROUNDS)
                    site = path_site(&(Path){loop_test(ops, successors[n], at.op), at.frame, 0, 0});
        }
    }
    return site;
}

/* The host runs only between launches, so such a wait cannot end here, though it would on a GPU. */
static bool blame_wait_for_host(const Worker *worker) {
    for (size_t i = 0; i < worker->resident; i++) {
        Block *block = worker->blocks.items[i];
        for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            bool is_recent = warp->host_polled_at > block->instructions / 2;
            for (uint32_t j = 0; j < warp->path_count && is_recent; j++) {
                if (warp->paths[j].state > PATH_YIELDED)
                    continue;
                warp->now = warp->paths[j];
                warp_problem(
                    warp, (Problem){PROBLEM_UNSUPPORTED, FAULT_UNSUPPORTED,
                                    __builtin_ctz(warp->now.lanes),
                                    .text = "a kernel that waits for the host to write to memory"});
                return true;
            }
        }
    }
    return false;
}

/* Stops the launch, pointing at a thread that is still going round, or else at one that waits. */
void block_blame(Block *block, ProblemKind kind) {
    if (kind != PROBLEM_LAUNCH_BUDGET && blame_wait_for_host(block->warps->worker))
        return;
    Warp *culprit = NULL;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            /* Lanes that have left a loop wait beyond it for those that have not. */
            bool is_better = !culprit || (path->state <= PATH_YIELDED &&
                                          (culprit->now.state > PATH_YIELDED ||
                                           (culprit == warp && path_is_behind(path, &warp->now))));
            if (is_better) {
                culprit = warp;
                warp->now = *path;
            }
        }
    }
    culprit = culprit ? culprit : block->warps;
    warp_problem(culprit, (Problem){kind, FAULT_HANG, .lane = __builtin_ctz(culprit->now.lanes),
                                    .loop_site = endless_loop(culprit)});
}

Round block_round(Worker *worker, Block *block) {
    uint32_t turns = 0; /* a bit for each way in which a turn ended */
    bool is_alive = false;
    bool is_backwards = worker->run->launch->is_out_of_order;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        Warp *warp = &block->warps[is_backwards ? block->warp_count - 1 - i : i];
        turns |= 1U << warp_run(warp);
        is_alive |= warp->alive != 0;
    }
    if (worker->run->stopped || (!is_alive && cluster_may_retire(block)))
        return ROUND_FINISHED;
    if (!is_alive)
        return ROUND_SPINNING;
    bool released = barrier_release(worker, block);
    if (!released && turns == 1U << TURN_DONE && block->barriers_in_use >> CLUSTER_BARRIER & 1) {
        block->instructions++; /* so that an endless wait uses up the budget */
        return ROUND_SPINNING;
    }
    if (!released && turns == 1U << TURN_DONE)
        block_blame(block, PROBLEM_DEADLOCK);
    else if (block->instructions + block->surcharge > worker->run->block_budget)
        block_blame(block, PROBLEM_BLOCK_BUDGET);
    if (turns & 1U << TURN_POLLING)
        return ROUND_POLLING;
    return turns & 1U << TURN_TIMED_OUT || !(turns & 1U << TURN_SPINNING) ? ROUND_ADVANCED
                                                                          : ROUND_SPINNING;
}

void block_free(Block *block) {
    for (uint32_t i = 0; i < block->warp_count; i++)
        free(block->warps[i].stack);
    free(block->arrays);
    free(block->shared);
    free(block);
}
