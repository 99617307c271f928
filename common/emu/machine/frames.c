/* Calls and returns. Frames are kept for reuse, since their constants are then already in place. */
#include "machine/internal.h"
#include "support/demangle.h"

#include <string.h>

static Frame *frame_new(Worker *worker, const Routine *routine) {
    Frame *frame = NEW(Frame, 1);
    frame->slot = worker->frames.count;
    VECTOR_PUSH(worker->frames, frame);
    frame->routine = routine;
    frame->registers = must_allocate_aligned(routine->frame_bytes);
    for (Register i = 0; i < routine->registers.count; i++)
        if (routine->registers.items[i].is_constant)
            frame_fill(frame, i, routine->registers.items[i].value, ALL_LANES);
    return frame;
}

static uint32_t uniform_special(const Warp *warp, PtxSpecial which) {
    const Run *run = warp->worker->run;
    if (which <= SPECIAL_NCTAID_Z) {
        const Dim3 *triple = which <= SPECIAL_NTID_Z    ? &run->launch->block
                             : which <= SPECIAL_CTAID_Z ? &warp->block->index
                                                        : &run->launch->grid;
        return which % 3 == 0 ? triple->x : which % 3 == 1 ? triple->y : triple->z;
    }
    if (which >= SPECIAL_CLUSTERID_X)
        return cluster_special(warp, which);
    switch (which) {
    case SPECIAL_WARPID:
        return warp->index;
    case SPECIAL_NWARPID:
        return DEVICE_THREADS_PER_MULTIPROCESSOR / WARP_SIZE;
    case SPECIAL_SMID:
        return warp->block->number % DEVICE_MULTIPROCESSORS;
    case SPECIAL_NSMID:
        return DEVICE_MULTIPROCESSORS;
    case SPECIAL_DYNAMIC_SMEM_SIZE:
        return run->launch->dynamic_shared_bytes;
    case SPECIAL_RESERVED_SHARED:
        return shared_address(0, 0);
    case SPECIAL_ENVREG1:
        return run->launch->grid_workspace >> 32;
    case SPECIAL_ENVREG2:
        return run->launch->grid_workspace;
    case SPECIAL_TOTAL_SMEM_SIZE:
        return run->shared_bytes;
    default:
        return 0;
    }
}

static uint32_t lane_special(PtxSpecial which, unsigned lane) {
    Lanes self = 1U << lane;
    switch (which) {
    case SPECIAL_LANEMASK_EQ:
        return self;
    case SPECIAL_LANEMASK_LT:
        return self - 1;
    case SPECIAL_LANEMASK_LE:
        return self | (self - 1);
    case SPECIAL_LANEMASK_GE:
        return ~(self - 1);
    case SPECIAL_LANEMASK_GT:
        return ~(self | (self - 1));
    default:
        return lane;
    }
}

INLINE void set_special(const Warp *warp, uint32_t *values, PtxSpecial which) {
    if (which == SPECIAL_CTAID_X) {
        for (size_t i = 0; i < EIGHTS; i++)
            ((Eight *)values)[i] = (Eight){0} + warp->block->index.x;
    } else if (which <= SPECIAL_TID_Z) {
        const uint32_t *indices = warp->worker->run->thread_index[which];
        for (size_t i = 0; i < EIGHTS; i++)
            ((Eight *)values)[i] = ((const Eight *)indices)[warp->index * (size_t)EIGHTS + i];
    } else if (which == SPECIAL_LANEID ||
               (which >= SPECIAL_LANEMASK_EQ && which <= SPECIAL_LANEMASK_GT)) {
        FOR_LANES (lane)
            values[lane] = lane_special(which, lane);
    } else {
        uint32_t value = uniform_special(warp, which);
        FOR_LANES (lane)
            values[lane] = value;
    }
}

/* Written as wide as they will be read, or the host stalls. */
INLINE void set_specials(const Warp *warp, Frame *frame, size_t begin, size_t end) {
    const SpecialInput *inputs = frame->routine->specials.items;
    for (size_t i = begin; i < end; i++)
        set_special(warp, frame_register(frame, inputs[i].target), inputs[i].special);
}

OUT_OF_LINE Frame *kernel_frame_new(Warp *warp, const Routine *routine) {
    Frame *frame = frame_new(warp->worker, routine);
    set_specials(warp, frame, 0, routine->invariant_specials);
    VECTOR_EACH (op, routine->ops)
        if (op->is_invariant && op->kind == OP_PARAMETER)
            access_parameter(warp->worker->run, frame, op, ALL_LANES);
        else if (op->is_invariant)
            op->handler(frame->registers, &op->operands);
    return frame;
}

static void clear_stack(Warp *warp, const Frame *frame) {
    size_t end = (frame->stack_begin + frame->routine->stack_bytes) / 4;
    if (end > warp->stack_rows)
        warp->stack = must_grow(warp->stack, &warp->stack_rows, end, sizeof(StackRow));
    StackRow junk;
    memset(junk, JUNK, sizeof junk);
    for (size_t row = frame->stack_begin / 4; row < end; row++)
        lanes_copy(warp->stack[row], junk, 4, frame->lanes);
}

/* Makes a path at the frame's start. */
INLINE void begin(Warp *warp, Frame *frame, Lanes lanes) {
    const Routine *routine = frame->routine;
    frame->lanes = lanes;
    set_specials(warp, frame, routine->invariant_specials, routine->specials.count);
    VECTOR_EACH (unset, routine->unset) {
        size_t width = frame_width(frame, *unset);
        memset(frame_register(frame, *unset), JUNK, width ? width * WARP_SIZE : sizeof(Lanes));
    }
    if (routine->stack_bytes)
        clear_stack(warp, frame);
    warp_add_path(warp, (Path){routine->ops.items, frame, lanes, PATH_READY});
    NOTIFY(warp->worker, entered, warp, frame);
}

VECTORISED static void begin_block(Block *block) {
    const Run *run = block->warps->worker->run;
    const Routine *routine = run->kernel->routines.items[0];
    uint32_t threads = thread_count(run->launch);
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        warp->alive = threads >= WARP_SIZE ? ALL_LANES : (1U << threads) - 1;
        threads -= WARP_SIZE;
        warp->now.frame = NULL;
        warp->polled = warp->last_polled = warp->host_polled_at = warp->turns = 0;
        warp->cluster_arrived = warp->registers = 0;
        if (!warp->kernel_frame)
            warp->kernel_frame = kernel_frame_new(warp, routine);
        begin(warp, warp->kernel_frame, warp->alive);
    }
}

void frame_start_warps(Block *block) {
    begin_block(block);
}

/* Pushes a frame on `warp->now`'s. NULL if there is no room. */
VECTORISED static Frame *enter(Warp *warp, const Routine *routine) {
    Frame *caller = warp->now.frame;
    uint32_t stack_begin = caller->stack_begin + caller->routine->stack_bytes;
    if (caller->depth == CALL_DEPTH_LIMIT || stack_begin + routine->stack_bytes > STACK_LIMIT) {
        warp_problem(warp, (Problem){PROBLEM_STACK_OVERFLOW, FAULT_STACK_OVERFLOW,
                                     .lane = __builtin_ctz(warp->now.lanes)});
        return NULL;
    }
    Frame **spare = &warp->worker->spare_frames[routine->index];
    Frame *frame = *spare ? *spare : frame_new(warp->worker, routine);
    *spare = frame->next_spare;
    frame->caller = caller;
    frame->stack_begin = stack_begin;
    frame->call = warp->now.op;
    frame->depth = caller->depth + 1;
    frame->site = path_site(&warp->now);
    frame->chain = (caller->chain + frame->call->ptx->location) * 0x9e3779b97f4a7c15U;
    begin(warp, frame, warp->now.lanes);
    return frame;
}

static void leave(Warp *warp, Frame *frame, Lanes lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes)
        return;
    NOTIFY(warp->worker, left, warp, frame);
    if (frame->caller) {
        Frame **spare = &warp->worker->spare_frames[frame->routine->index];
        frame->next_spare = *spare;
        *spare = frame;
    }
}

static void pass(Warp *warp, const Frame *from, Register source, Frame *to, Register target) {
    unsigned width = frame_width(to, target);
    if (width == frame_width(from, source)) {
        lanes_copy(frame_register(to, target), frame_register(from, source), width,
                   warp->now.lanes);
    }
    NOTIFY_WATCHERS(warp, passed, warp, from, source, to, target);
}

/* For a function with no body: the user's own if it is C++, and otherwise one of NVIDIA's. */
static void refuse_call(Warp *warp, const char *symbol) {
    Problem problem = {PROBLEM_UNSUPPORTED, FAULT_UNSUPPORTED,
                       .lane = __builtin_ctz(warp->now.lanes)};
    char *name = demangle(symbol);
    problem.text = name;
    if (strncmp(symbol, "_Z", 2) == 0) {
        problem.kind = PROBLEM_UNDEFINED;
        problem.fault = FAULT_TRAP;
    } else if (strstr(symbol, "cuda")) {
        problem.text = "CUDA calls from a kernel, other than for launches, streams and events";
    }
    warp_problem(warp, problem);
    free(name);
}

static void call(Warp *warp, uint64_t address) {
    const Kernel *kernel = warp->worker->run->kernel;
    const PtxModule *ptx = kernel->module->ptx;
    const Path *now = &warp->now;
    unsigned lane = __builtin_ctz(now->lanes);
    uint64_t index = function_index(address);
    bool exists = index < ptx->functions.count && address == function_address(index);
    const Routine *routine = exists ? kernel->routine_of[index] : NULL;
    if (routine && routine->index) {
        Frame *frame = enter(warp, routine);
        for (uint32_t i = 0; frame && i < routine->parameters.count && i + 1 < now->op->in_count;
             i++)
            pass(warp, now->frame, now->op->in[i + 1], frame, routine->parameters.items[i]);
    } else if (!exists || ptx->functions.items[index].is_defined) {
        warp_problem(warp, (Problem){PROBLEM_BAD_CALL, FAULT_ILLEGAL_ADDRESS, .lane = lane,
                                     .address = address});
    } else if (builtin_call(warp, ptx->functions.items[index].name)) {
        warp_add_path(warp, path_after(now, now->lanes));
    } else {
        refuse_call(warp, ptx->functions.items[index].name);
    }
}

void frame_call(Warp *warp) {
    const uint64_t *callees = frame_register(warp->now.frame, warp->now.op->in[0]);
    for (Lanes rest = warp->now.lanes; rest; rest &= ~warp->now.lanes) {
        uint64_t callee = callees[__builtin_ctz(rest)];
        Lanes same = 0;
        FOR_LANES (lane)
            same |= (Lanes)(callees[lane] == callee) << lane;
        warp->now.lanes = same & rest;
        call(warp, callee);
    }
}

void frame_return(Warp *warp) {
    const Path *now = &warp->now;
    Path caller = {now->frame->call, now->frame->caller, now->lanes, PATH_READY};
    for (uint32_t i = 0; i < now->op->in_count && i < caller.op->out_count; i++)
        pass(warp, now->frame, now->op->in[i], caller.frame, caller.op->out[i]);
    warp_add_path(warp, path_after(&caller, now->lanes));
    leave(warp, now->frame, now->lanes);
}

void frame_exit(Warp *warp) {
    warp->alive &= ~warp->now.lanes;
    for (Frame *frame = warp->now.frame; frame; frame = frame->caller)
        leave(warp, frame, warp->now.lanes);
}
