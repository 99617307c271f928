/* A branch whose arms only compute is a select that nvcc chose not to make, and the maths library
 * is full of them. An unset value may steer one: what the arms write is unset when they meet again.
 * So a spare thread may work on junk and drop the result, whichever way nvcc compiles it. */
#include <string.h>

#include "checks/unset/taint.h"

enum { LONGEST_ARMS = 2048, DEEPEST_CALL = 4 };

/* The operations that a branch can reach before its arms meet, by their distance from it. */
typedef struct {
    uint32_t length;
    bool is_reached[LONGEST_ARMS];
} Arms;

typedef struct Detour {
    const Frame *frame;
    const Op *branch, *join;
    TaintOrigin origin;
} Detour;

static bool only_computes(const Kernel *kernel, const Routine *routine, const Op *op, int depth);

static bool callee_only_computes(const Kernel *kernel, const Routine *caller, const Op *call,
                                 int depth) {
    const Routine *callee = op_callee(kernel, caller, call);
    if (!callee || depth == DEEPEST_CALL)
        return false;
    VECTOR_EACH (op, callee->ops)
        if (op->kind != OP_RETURN && !only_computes(kernel, callee, op, depth + 1))
            return false;
    return true;
}

static bool only_computes(const Kernel *kernel, const Routine *routine, const Op *op, int depth) {
    switch (op->kind) {
    case OP_ALU:
    case OP_LOAD:
    case OP_USE:
    case OP_PARAMETER:
    case OP_STACK_ADDRESS:
    case OP_NOTHING:
    case OP_JUMP:
    case OP_BRANCH:
        return true;
    case OP_CALL:
        return callee_only_computes(kernel, routine, op, depth);
    default:
        return false;
    }
}

/* sinf and its kin keep a table on the stack. Inlined, all their code has the call's position. */
static bool is_library_scratch(const Op *op, const Op *branch) {
    return op->space == SPACE_LOCAL && op->ptx->location == branch->ptx->location;
}

/* False if an arm has an effect, or if the branch decides whether a loop goes on. Every edge but a
 * loop's points forward, so the arms meet at the furthest place that they lead to. */
static bool find_arms(const Kernel *kernel, const Routine *routine, const Op *branch, Arms *arms) {
    uint32_t start = branch - routine->ops.items;
    arms->length = 1;
    arms->is_reached[0] = true;
    for (uint32_t i = 0; i < arms->length; i++) {
        const Op *op = branch + i;
        if (!arms->is_reached[i])
            continue;
        if (!only_computes(kernel, routine, op, 0) && !is_library_scratch(op, branch))
            return false;
        uint32_t successors[2] = {start + i + 1};
        for (unsigned n = op_ends_block(op) ? op_successors(op, successors) : 1; n-- > 0;) {
            uint32_t distance = successors[n] - start;
            if (distance == 0 || distance >= LONGEST_ARMS)
                return false;
            if (distance > arms->length) {
                memset(&arms->is_reached[arms->length + 1], false, distance - arms->length);
                arms->length = distance;
            }
            arms->is_reached[distance] = true;
        }
    }
    return true;
}

bool taint_detour(Tainter *self, Warp *warp, Lanes unset) {
    TaintWarp *own = taint_warp(self, warp);
    const Path *now = &warp->now;
    Arms arms;
    if (!find_arms(warp->worker->run->kernel, now->frame->routine, now->op, &arms))
        return false;
    own->detours = own->detours ? own->detours : NEW(Detour, WARP_SIZE);
    FOR_EACH_LANE (lane, unset & ~own->detouring) {
        TaintOrigin origin = taint_origin(taint_of(self, now->frame, op_guard(now->op)), lane);
        own->detours[lane] =
            (Detour){now->frame, now->op, now->op + arms.length, taint_computed(warp, origin)};
    }
    taint_count(self, warp, !own->detouring);
    own->detouring |= unset;
    return true;
}

static void taint_results(Tainter *self, Warp *warp, const Op *branch, Lanes lanes) {
    const Frame *frame = warp->now.frame;
    const Detour *detours = taint_warp(self, warp)->detours;
    Arms arms;
    find_arms(warp->worker->run->kernel, frame->routine, branch, &arms);
    for (const Op *op = branch; op < branch + arms.length; op++) {
        for (uint32_t i = 0; i < op->out_count && arms.is_reached[op - branch]; i++) {
            bool is_temporary = frame->routine->registers.items[op->out[i]].is_temporary;
            FOR_EACH_LANE (lane, is_temporary ? 0 : lanes)
                taint_set(self, warp, frame, op->out[i], lane, UINT64_MAX, detours[lane].origin);
        }
    }
}

Lanes taint_rejoin(Tainter *self, Warp *warp) {
    TaintWarp *own = taint_warp(self, warp);
    const Path *now = &warp->now;
    Lanes excused = 0;
    for (Lanes rest = own->detouring & now->lanes; rest;) {
        const Detour *first = &own->detours[__builtin_ctz(rest)];
        Lanes alike = 0;
        FOR_EACH_LANE (lane, rest) {
            const Detour *other = &own->detours[lane];
            alike |= (Lanes)(other->branch == first->branch && other->frame == first->frame)
                     << lane;
        }
        rest &= ~alike;
        if (now->op == first->join && now->frame == first->frame) {
            taint_results(self, warp, first->branch, alike);
            own->detouring &= ~alike;
            taint_count(self, warp, own->detouring ? 0 : -1);
        } else if (is_library_scratch(now->op, first->branch)) {
            excused |= alike;
        }
    }
    return excused;
}
