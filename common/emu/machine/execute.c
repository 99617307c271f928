/* The inner loop: runs one path, each operation for all of its lanes at once. */
#include "machine/internal.h"

/* A rough figure that lets loops which watch the clock end soon. */
enum { CYCLES_PER_INSTRUCTION = 64 };

/* Arithmetic writes every lane, so the idle ones are put back. */
static void compute_some_lanes(Frame *frame, const Op *op, Lanes lanes) {
    alignas(64) uint64_t saved[ALU_RESULTS][WARP_SIZE];
    for (uint32_t i = 0; i < op->out_count; i++) {
        lanes_copy(saved[i], frame->registers + op->operands.result[i],
                   frame_width(frame, op->out[i]), ALL_LANES);
    }
    op->handler(frame->registers, &op->operands);
    for (uint32_t i = 0; i < op->out_count; i++) {
        lanes_copy(frame->registers + op->operands.result[i], saved[i],
                   frame_width(frame, op->out[i]), ~lanes);
    }
}

static void set_result(Warp *warp, Lanes lanes, uint64_t value) {
    frame_fill(warp->now.frame, warp->now.op->out[0], value, lanes);
}

static void allocate_on_stack(Warp *warp, Lanes lanes) {
    const Op *op = warp->now.op;
    Frame *frame = warp->now.frame;
    FOR_EACH_LANE (lane, lanes) {
        uint64_t size = frame_read(frame, op->in[0], lane);
        uint64_t taken = frame_read(frame, op->in[1], lane);
        if (size > ALLOCA_BYTES || taken > ALLOCA_BYTES - size) {
            warp_problem(warp, (Problem){PROBLEM_UNSUPPORTED, FAULT_UNSUPPORTED, .lane = lane,
                                         .text = "more than 8 KiB from alloca in one call"});
            size = taken = 0;
        }
        frame_write(frame, op->out[0], lane, stack_address(frame, op->offset + taken, size));
        frame_write(frame, op->out[1], lane, taken + stack_rounded(size));
    }
}

static void execute_rare(Warp *warp, Lanes lanes) {
    const Op *op = warp->now.op;
    switch (op->kind) {
    case OP_PARAMETER:
        access_parameter(warp->worker->run, warp->now.frame, op, lanes);
        break;
    case OP_LOAD_PART:
        access_load_part(warp, lanes);
        break;
    case OP_STACK_ADDRESS:
        set_result(warp, lanes, stack_address(warp->now.frame, op->offset, op->size));
        break;
    case OP_ALLOCA:
        allocate_on_stack(warp, lanes);
        break;
    case OP_CLOCK:
        set_result(warp, lanes, warp->block->instructions * CYCLES_PER_INSTRUCTION >> op->offset);
        break;
    case OP_ACTIVE_MASK:
        set_result(warp, lanes, lanes);
        break;
    case OP_TEXTURE:
        sampling_execute(warp, lanes);
        break;
    case OP_BULK:
        bulk_execute(warp, lanes);
        break;
    case OP_SYNC:
        sync_execute(warp, lanes);
        break;
    case OP_FENCE:
    case OP_ASYNC_COMMIT:
    case OP_ASYNC_WAIT:
        NOTIFY(warp->worker, ordered, warp, lanes);
        break;
    default:
        break;
    }
}

INLINE void load_follower(char *registers, const Op *op, const Pattern *pattern) {
    load_words(registers, op, pattern, pattern->cleared + op->offset);
}

static Lanes step(Warp *warp, Lanes active) {
    const Reversal *reversal = &warp->worker->run->reversal;
    NOTIFY_WATCHERS(warp, step, warp, active);
    bool may_reverse = reversal->lanes && warp->now.op->kind == OP_BRANCH;
    return may_reverse ? active ^ reversal->lanes(reversal->context, warp) : active;
}

/* Any operation but one that ends a basic block. */
OUT_OF_LINE void execute_one(Warp *warp, Lanes active) {
    const Op *op = warp->now.op;
    Frame *frame = warp->now.frame;
    const Pattern *pattern = &warp->worker->patterns[op->pattern];
    if (!active || op->is_invariant)
        return;
    if (op->is_follower && pattern->cleared)
        load_follower(frame->registers, op, pattern);
    else if (op->access)
        op->access(warp, op, frame->registers, active);
    else if (op->kind != OP_ALU)
        execute_rare(warp, active);
    else if (active == frame->lanes || op->writes_temporaries)
        op->handler(frame->registers, &op->operands);
    else
        compute_some_lanes(frame, op, active);
}

/* This and the next run from `op` to the operation that ends the basic block, and return the lanes
 * whose guard holds there. */
OUT_OF_LINE Lanes execute_watched(Warp *warp, const Op *op) {
    for (;; op++) {
        warp->now.op = op;
        Lanes guard = *(const Lanes *)(warp->now.frame->registers + op->guard_slot);
        Lanes active = warp->now.lanes & (guard ^ op->guard_flip);
        if (warp->watchers)
            active = step(warp, active);
        if (op_ends_block(op))
            return active;
        execute_one(warp, active);
    }
}

INLINE const Action *calculate(const Action *action, char *registers) {
    for (; action->handler; action++)
        action->handler(registers, &action->operands);
    return action;
}

/* The heart of a tiled kernel. Returns the first action that it leaves undone. */
VECTORISED static const Action *follow_series(const Action *action, char *registers,
                                              const Pattern *patterns) {
    while (action->kind == ACTION_FOLLOWER && patterns[action->op->pattern].cleared) {
        load_follower(registers, action->op, &patterns[action->op->pattern]);
        action = calculate(action + 1, registers);
    }
    return action;
}

/* `*at` moves from the action that starts the basic block to the one that ends it. */
INLINE Lanes execute_block(Warp *warp, const Action **at, char *registers) {
    const Action *action = *at;
    const Op *op = warp->now.op;
    for (; !warp->watchers; action++, op++) {
        action = calculate(action, registers);
        if (__builtin_expect(action->kind == ACTION_FOLLOWER, 0))
            action = follow_series(action, registers, warp->worker->patterns);
        op = warp->now.op = action->op;
        Lanes active = warp->now.lanes &
                       (*(const Lanes *)(registers + action->guard_slot) ^ action->guard_flip);
        if (action->kind == ACTION_END) {
            *at = action;
            return active;
        }
        if (action->kind == ACTION_ACCESS && active)
            op->access(warp, op, registers, active);
        else
            execute_one(warp, active);
    }
    while (action->handler || action->kind != ACTION_END)
        action++;
    *at = action;
    return execute_watched(warp, op);
}

static const char *trap_cause(const Run *run) {
    bool lacks_workspace = run->kernel->names_grid && !run->launch->grid_workspace;
    return lacks_workspace ? ", as a grid's sync() does without cudaLaunchCooperativeKernel" : NULL;
}

OUT_OF_LINE void leave_rarely(Warp *warp) {
    unsigned lane = __builtin_ctz(warp->now.lanes);
    switch (warp->now.op->kind) {
    case OP_BARRIER:
        barrier_arrive(warp);
        break;
    case OP_COLLECTIVE:
        warp->now.state = PATH_AT_COLLECTIVE;
        warp_add_path(warp, warp->now);
        collective_resume(warp, false);
        break;
    case OP_CALL:
        frame_call(warp);
        break;
    case OP_RETURN:
        frame_return(warp);
        break;
    case OP_TRAP:
        warp_problem(warp, (Problem){PROBLEM_TRAP, FAULT_TRAP, .lane = lane,
                                     .text = trap_cause(warp->worker->run)});
        break;
    default:
        warp_problem(warp, (Problem){PROBLEM_UNSUPPORTED, FAULT_UNSUPPORTED, .lane = lane,
                                     .text = warp->now.op->ptx->text});
    }
}

/* For the operations after which another path, or none, may be the one to run. */
INLINE void leave_path(Warp *warp, const Op *end) {
    if (end->is_syncthreads)
        barrier_wait(warp, end, 0, 0);
    else if (end->kind == OP_EXIT)
        frame_exit(warp);
    else
        leave_rarely(warp);
}

/* Called at the end of a loop that reads what other threads write. */
static bool is_spinning(Warp *warp) {
    bool repeats = warp->polled == warp->last_polled;
    warp->last_polled = warp->polled;
    warp->polled = 0;
    return repeats;
}

/* The lanes that are further ahead wait. Returns where those that go on are. */
INLINE const Op *diverge(Warp *warp, const Op *branch, Lanes taken, const Op **limit) {
    Path *now = &warp->now;
    const Op *behind = branch->successors[false], *ahead = branch->successors[true];
    Lanes waiting = taken;
    if (ahead < behind) {
        ahead = behind;
        behind = branch->successors[true];
        waiting = now->lanes & ~taken;
    }
    warp_add_path(warp, (Path){ahead, now->frame, waiting, PATH_READY});
    now->lanes &= ~waiting;
    *limit = ahead < *limit ? ahead : *limit;
    return behind;
}

Turn execute_path(Warp *warp, const Op *limit, uint64_t deadline) {
    Path *now = &warp->now;
    char *registers = now->frame->registers;
    const Action *action = now->op->actions[now->lanes == now->frame->lanes];
    Worker *worker = warp->worker;
    bool has_polled = false;
    *(Lanes *)(registers + RUNNING_SLOT) = now->lanes;
    worker->sweep++;
    while (!worker->run->stopped) {
        if (warp->block->instructions >= deadline)
            return has_polled ? TURN_POLLING : TURN_TIMED_OUT;
        Lanes taken = execute_block(warp, &action, registers);
        const Op *end = action->op, *next;
        warp->block->instructions += end->cost;
        NOTIFY_TAKERS(worker->subscribers.of_flows, warp, taken);

        if (end->kind == OP_BRANCH && taken == now->lanes) {
            next = end->successors[true];
            action = action->successors[true];
        } else if (end->kind == OP_BRANCH && taken) {
            next = diverge(warp, end, taken, &limit);
            action = next->actions[false];
            *(Lanes *)(registers + RUNNING_SLOT) = now->lanes;
        } else if (end->kind <= OP_BRANCH ||
                   (end->kind == OP_COLLECTIVE && collective_at_once(warp))) {
            next = end->successors[false];
            action = action->successors[false];
        } else {
            leave_path(warp, end);
            break;
        }
        now->op = next;
        if (next <= end) {
            worker->sweep++;
            worker->rounds[end->id]++;
            has_polled |= warp->polled != 0;
            if (warp->polled && is_spinning(warp))
                return TURN_SPINNING;
        }
        if (next >= limit) {
            warp_add_path(warp, (Path){next, now->frame, now->lanes, now->state});
            break;
        }
    }
    return TURN_DONE;
}
