/* Foresees which loops ptxas unrolls completely. In those the counter is a constant in each copy,
 * so the arithmetic on it is done by the compiler, indices become offsets, and what is
 * loaded twice stays in a register. */
#include <math.h>

#include "estimate/costs.h"

/* Instructions that a loop may grow to. */
enum { MOST_UNROLLED = 1024 };

typedef struct {
    const Values *values;
    const Op *first, *last;
} Loop;

static const RegisterInfo *info_of(const Loop *loop, Register value) {
    return &loop->values->routine.registers.items[value];
}

static bool holds(const Loop *loop, const Op *op) {
    return op >= loop->first && op <= loop->last;
}

static const Op *writer_of(const Loop *loop, Register value, bool is_inside) {
    VECTOR_EACH (index, loop->values->mentions.writers[value]) {
        const Op *writer = &loop->values->routine.ops.items[*index];
        if (holds(loop, writer) == is_inside)
            return writer;
    }
    return NULL;
}

static bool adds_constant(const Loop *loop, const Op *op) {
    return op && op->ptx->opcode == PTX_ADD && op->in_count == 2 &&
           info_of(loop, op->in[1])->is_constant;
}

static bool is_counter(const Loop *loop, const Op *op) {
    return adds_constant(loop, op) && op->in[0] == op->out[0];
}

static double constant_of(const Loop *loop, Register value) {
    return (int32_t)info_of(loop, value)->value;
}

/* Roughly how often it goes round before this branch ends it. */
static double trips_by(const Loop *loop, const Op *branch) {
    const Op *test = writer_of(loop, op_guard(branch), true);
    if (!test || test->ptx->opcode != PTX_SETP || !info_of(loop, test->in[1])->is_constant)
        return INFINITY;
    const Op *step = writer_of(loop, test->in[0], true);
    if (adds_constant(loop, step) && !is_counter(loop, step))
        step = writer_of(loop, step->in[0], true);
    const Op *start = is_counter(loop, step) ? writer_of(loop, step->out[0], false) : NULL;
    if (!start || start->ptx->opcode != PTX_MOV || !info_of(loop, start->in[0])->is_constant)
        return INFINITY;
    double distance = constant_of(loop, test->in[1]) - constant_of(loop, start->in[0]);
    return fabs(distance / constant_of(loop, step->in[1]));
}

/* Infinite unless the compiler knows the way of every branch. */
static double trips_of(const Loop *loop) {
    double trips = INFINITY;
    for (const Op *op = loop->first; op <= loop->last; op++) {
        if (op->kind == OP_BRANCH && loop->values->is_unknown[op_guard(op)])
            return INFINITY;
        if (op->kind == OP_BRANCH)
            trips = fmin(trips, trips_by(loop, op));
    }
    return trips;
}

static bool is_linear(const Loop *loop, const Op *op) {
    PtxOpcode opcode = op->ptx->opcode;
    bool scales = opcode == PTX_SHL || opcode == PTX_MUL || opcode == PTX_MAD;
    return opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_CVT ||
           (scales && !loop->values->is_unknown[op->in[1]] && !ptx_has(op->ptx, MOD_HI));
}

/* Its result is a constant, or a constant away from a value that the loop does not change. */
static bool folds(const Loop *loop, const Op *op, const bool *is_folded) {
    const Values *values = loop->values;
    if (op->kind == OP_LOAD && op->space == SPACE_CONST)
        return !values->is_unknown[op->in[0]];
    if (op->kind != OP_ALU || !op->out_count)
        return false;
    if (!values->is_unknown[op->out[0]] || is_counter(loop, op))
        return true;
    for (uint32_t i = 0; i < op->in_count; i++) {
        const Op *writer = values->is_unknown[op->in[i]] ? writer_of(loop, op->in[i], true) : NULL;
        if (writer && !is_folded[writer - values->routine.ops.items])
            return false;
    }
    return op->ptx->types[0] < TYPE_F16 && is_linear(loop, op);
}

static bool may_change_memory(const Op *op) {
    return op->kind != OP_ALU && op->kind != OP_LOAD && op->kind != OP_USE &&
           op->kind != OP_PARAMETER && op->kind != OP_JUMP && op->kind != OP_BRANCH;
}

static void try_loop(const Loop *loop, Values *values) {
    const Op *ops = values->routine.ops.items;
    double trips = trips_of(loop), left = 0;
    if (trips > MOST_UNROLLED)
        return;
    bool *trial = NEW(bool, values->routine.ops.count), only_loads = true;
    for (const Op *op = loop->first; op <= loop->last; op++) {
        trial[op - ops] = folds(loop, op, trial);
        left += !trial[op - ops] && !op->is_helper && !op_ends_block(op);
        only_loads &= !may_change_memory(op);
    }
    for (const Op *op = loop->first; op <= loop->last && trips * left <= MOST_UNROLLED; op++) {
        values->is_folded[op - ops] |= trial[op - ops];
        values->is_kept[op - ops] |= only_loads && op->kind == OP_LOAD &&
                                     op->space == SPACE_GLOBAL && !op->ordering.is_volatile &&
                                     !values->is_loaded[op->in[0]];
    }
    free(trial);
}

void folding_find(Values *values) {
    const Ops *ops = &values->routine.ops;
    values->is_folded = NEW(bool, ops->count);
    values->is_kept = NEW(bool, ops->count);
    VECTOR_EACH (op, *ops) {
        uint32_t successors[2];
        for (unsigned n = op_ends_block(op) ? op_successors(op, successors) : 0; n-- > 0;)
            if (&ops->items[successors[n]] <= op)
                try_loop(&(Loop){values, &ops->items[successors[n]], op}, values);
    }
}
