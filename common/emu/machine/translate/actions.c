/* Lists a routine's actions, for a warp that nobody watches: without its invariants, with an index
 * scaled and added at once, and with idle lanes kept by a blend. */
#include "machine/helpers.h"
#include "machine/translate/passes.h"

typedef struct {
    const Routine *routine;
    const Mentions *mentions; /* of the unshared operations */
    VECTOR(Action) list;
    bool is_whole;
} Lister;

static bool writes_every_lane(const Lister *self, const Op *op) {
    return op_is_unguarded(op) && (self->is_whole || op->writes_temporaries);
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

static Action scale_and_add(const Op *scale) {
    const Op *sum = scale + 1;
    Action both = {alu_mad_wide(scale->ptx->types[0] == TYPE_S32), .operands = scale->operands};
    both.operands.source[2] = sum->operands.source[sum->in[0] == scale->out[0]];
    both.operands.result[0] = sum->operands.result[0];
    return both;
}

/* `op` has the guard and the result. */
static void add(Lister *self, Action action, const Op *op) {
    if (writes_every_lane(self, op)) {
        VECTOR_PUSH(self->list, action);
        return;
    }
    Slot from = op->operands.source[0];
    if (!is_copy(self->routine, op)) {
        from = action.operands.result[0] = SPARE_SLOT;
        VECTOR_PUSH(self->list, action);
    }
    AluHandler *blend = helper_blend(self->routine->registers.items[op->out[0]].width);
    VECTOR_PUSH(self->list, (Action){blend, .operands = {{from, op->guard_slot},
                                                         {op->operands.result[0]},
                                                         op->guard_flip}});
}

static Action action_for(const Op *op) {
    ActionKind kind = op_ends_block(op) ? ACTION_END
                      : op->is_follower ? ACTION_FOLLOWER
                      : op->access      ? ACTION_ACCESS
                                        : ACTION_OTHER;
    return (Action){
        .op = op, .guard_slot = op->guard_slot, .guard_flip = op->guard_flip, .kind = kind};
}

static void list(Routine *routine, const Mentions *mentions, bool is_whole) {
    Lister self = {routine, mentions, .is_whole = is_whole};
    Op *ops = routine->ops.items;
    size_t *starts = NEW(size_t, routine->ops.count);
    for (const Op *op = ops; op < ops + routine->ops.count; op++) {
        starts[op - ops] = self.list.count;
        if (op->is_invariant)
            continue;
        if (op->kind != OP_ALU || op->out_count != 1) {
            VECTOR_PUSH(self.list, action_for(op));
        } else if (scales_index(&self, op)) {
            add(&self, scale_and_add(op), op + 1);
            op++;
        } else {
            add(&self, (Action){op->handler, .operands = op->operands}, op);
        }
    }
    for (size_t i = 0; i < routine->ops.count; i++)
        if (i == 0 || op_ends_block(&ops[i - 1]))
            ops[i].actions[is_whole] = self.list.items + starts[i];
    VECTOR_EACH (action, self.list)
        for (size_t n = 0; n < 2 && !action->handler && action->op->successors[n]; n++)
            action->successors[n] = action->op->successors[n]->actions[is_whole];
    free(starts);
}

void list_actions(Routine *routine, const Mentions *mentions) {
    list(routine, mentions, false);
    list(routine, mentions, true);
}
