/* Lists each run of arithmetic as the inner loop takes it, for a warp that nobody watches: without
 * its invariants, with an index scaled and added at once, and with idle lanes kept by a blend. */
#include "machine/helpers.h"
#include "machine/translate/passes.h"

typedef struct {
    const Routine *routine;
    const Mentions *mentions; /* of the unshared operations */
    VECTOR(Calculation) list;
    bool is_whole;
} Lister;

static bool is_listed(const Op *op) {
    return op->is_invariant || (op->kind == OP_ALU && op->out_count == 1);
}

static bool writes_every_lane(const Lister *self, const Op *op) {
    return op_guard(op) == ALWAYS && !op->guard_flip && (self->is_whole || op->writes_temporaries);
}

static bool is_copy(const Routine *routine, const Op *op) {
    const RegisterInfo *registers = routine->registers.items;
    return !op->is_helper && op->ptx->opcode == PTX_MOV && op->in_count == 1 &&
           registers[op->in[0]].width == registers[op->out[0]].width;
}

/* Whether `op` is a mul.wide that only the next operation wants, to add it to something. */
static bool scales_index(const Lister *self, const Op *op) {
    size_t index = op - self->routine->ops.items;
    const Op *scale = &self->routine->ops_unshared.items[index], *sum = scale + 1;
    const RegisterInfo *registers = self->routine->registers.items;
    return !op->is_helper && op->ptx->opcode == PTX_MUL && ptx_has(op->ptx, MOD_WIDE) &&
           registers[op->out[0]].width == 8 && op->writes_temporaries &&
           self->mentions->readers[scale->out[0]].count == 1 && sum->kind == OP_ALU &&
           !sum->is_helper && !sum->is_invariant && sum->ptx->opcode == PTX_ADD &&
           sum->ptx->types[0] < TYPE_F16 && sum->in_count == 2 && sum->out_count == 1 &&
           (sum->in[0] == scale->out[0] || sum->in[1] == scale->out[0]);
}

static Calculation scale_and_add(const Op *scale) {
    const Op *sum = scale + 1;
    Calculation both = {alu_mad_wide(scale->ptx->types[0] == TYPE_S32), .operands = scale->operands};
    both.operands.source[2] = sum->operands.source[sum->in[0] == scale->out[0]];
    both.operands.result[0] = sum->operands.result[0];
    return both;
}

/* `op` has the guard and the result. */
static void add(Lister *self, Calculation calculation, const Op *op) {
    if (writes_every_lane(self, op)) {
        VECTOR_PUSH(self->list, calculation);
        return;
    }
    Slot from = op->operands.source[0];
    if (!is_copy(self->routine, op)) {
        from = calculation.operands.result[0] = SPARE_SLOT;
        VECTOR_PUSH(self->list, calculation);
    }
    AluHandler *blend = helper_blend(self->routine->registers.items[op->out[0]].width);
    VECTOR_PUSH(self->list, (Calculation){blend, .operands = {{from, op->guard_slot},
                                                              {op->operands.result[0]},
                                                              op->guard_flip}});
}

static const Calculation *list_run(Lister *self, const Op *op) {
    for (; is_listed(op); op++) {
        if (op->is_invariant)
            continue;
        Calculation calculation = {op->handler, .operands = op->operands};
        if (scales_index(self, op))
            calculation = scale_and_add(op++);
        add(self, calculation, op);
    }
    VECTOR_PUSH(self->list, (Calculation){.end = op});
    return self->list.items;
}

void list_runs(Routine *routine, const Mentions *mentions) {
    VECTOR_EACH (op, routine->ops) {
        if (!is_listed(op) || (op > routine->ops.items && is_listed(op - 1)))
            continue;
        for (int is_whole = 0; is_whole < 2; is_whole++)
            op->run[is_whole] = list_run(&(Lister){routine, mentions, .is_whole = is_whole}, op);
    }
}
