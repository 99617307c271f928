/* Translates what ends a basic block: branches, calls, barriers and warp operations. Until a
 * function's end, a successor is a label: an instruction's index, or a later number for a new one.
 */
#include "machine/translate/lowering.h"

uint32_t lower_new_label(Lowering *lowering) {
    VECTOR_PUSH(lowering->labels, 0);
    return lowering->labels.count - 1;
}

void lower_place_label(Lowering *lowering, uint32_t label) {
    lowering->labels.items[label] = lowering->routine->ops.count;
}

/* Appends an operation that ends a block, after which execution goes straight on. */
void lower_end_block(Lowering *lowering, Op op) {
    size_t index = lowering->routine->ops.count;
    op.next = lower_new_label(lowering);
    lower_emit(lowering, op);
    lowering->labels.items[op.next] = index + 1;
}

void lower_start_block(Lowering *lowering) {
    const Ops *ops = &lowering->routine->ops;
    if (!ops->count || !op_ends_block(&ops->items[ops->count - 1])) {
        const PtxInstruction *last =
            ops->count ? ops->items[ops->count - 1].ptx : lowering->instruction;
        lower_end_block(lowering, op_new(OP_JUMP, last, 0, 0));
    }
}

void lower_jump(Lowering *lowering, Register guard, Lanes flip, uint32_t label) {
    Op op = op_new(guard == ALWAYS ? OP_JUMP : OP_BRANCH, lowering->instruction, 0, 0);
    lowering->guard = guard;
    lowering->guard_flip = flip;
    op.target = op.next = label;
    if (guard == ALWAYS)
        lower_emit(lowering, op);
    else
        lower_end_block(lowering, op);
    lowering->guard = ALWAYS;
    lowering->guard_flip = 0;
}

void lower_add_words(Lowering *lowering, Registers *words, uint32_t variable) {
    uint32_t count;
    Register first = lower_words(lowering, variable, &count);
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(*words, first + i);
}

static void add_call_operands(Lowering *lowering, Registers *words, const PtxOperand *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        const PtxOperand *item = &list->items[i];
        if (item->kind == OPERAND_VARIABLE)
            lower_add_words(lowering, words, item->index);
        else
            lowering->failed = true;
    }
}

/* Consumes the two lists. */
static Op op_with(Lowering *lowering, OpKind kind, Registers in, Registers out) {
    Op op = op_new(kind, lowering->instruction, in.count, out.count);
    for (size_t i = 0; i < in.count; i++)
        op.in[i] = in.items[i];
    for (size_t i = 0; i < out.count; i++)
        op.out[i] = out.items[i];
    VECTOR_FREE(in);
    VECTOR_FREE(out);
    return op;
}

static Op call_op(Lowering *lowering) {
    const PtxOperand *operands = lowering->instruction->operands;
    Registers in = {0};
    Registers out = {0};
    Register callee = lower_source(lowering, &operands[1], TYPE_U64);
    VECTOR_PUSH(in, callee);
    add_call_operands(lowering, &in, &operands[2]);
    add_call_operands(lowering, &out, &operands[0]);
    return op_with(lowering, OP_CALL, in, out);
}

static Op return_op(Lowering *lowering) {
    const PtxFunction *source = lowering->routine->function;
    Registers in = {0};
    VECTOR_EACH (variable, source->results)
        lower_add_words(lowering, &in, *variable);
    return op_with(lowering, source->is_kernel ? OP_EXIT : OP_RETURN, in, (Registers){0});
}

static Op barrier_op(Lowering *lowering) {
    const PtxInstruction *instruction = lowering->instruction;
    const PtxOperand *operands = instruction->operands;
    uint32_t reduces = ptx_has(instruction, MOD_RED);
    uint32_t count = instruction->operand_count;
    Op op = op_new(OP_BARRIER, instruction, 3, reduces);
    if (count < 1 + 2 * reduces) {
        lowering->failed = true;
        return op;
    }
    op.in[0] = lower_source(lowering, &operands[reduces], TYPE_U32);
    op.in[1] = count > 1 + 2 * reduces ? lower_source(lowering, &operands[reduces + 1], TYPE_U32)
                                       : lower_constant(lowering, TYPE_U32, 0);
    if (reduces) {
        op.in[2] = lower_source(lowering, &operands[count - 1], TYPE_PRED);
        op.out[0] = lower_target(lowering, &operands[0], instruction->types[0]);
    }
    const RegisterInfo *number = &lowering->routine->registers.items[op.in[0]];
    op.is_syncthreads =
        count == 1 && number->is_constant && !number->value && !ptx_has(instruction, MOD_ARRIVE);
    return op;
}

static Op collective_op(Lowering *lowering) {
    const PtxInstruction *instruction = lowering->instruction;
    const PtxOperand *operands = instruction->operands;
    PtxOpcode opcode = instruction->opcode;
    PtxType type = instruction->types[0];
    bool has_result = opcode != PTX_BAR;
    uint32_t sources = !has_result || opcode == PTX_ELECT ? 0 : opcode == PTX_SHFL ? 3 : 1;
    uint32_t count = instruction->operand_count;
    if (count != has_result + sources + 1) {
        lowering->failed = true;
        return op_new(OP_COLLECTIVE, instruction, 0, 0);
    }
    uint32_t result_count = 0;
    const PtxOperand *results = has_result ? operand_items(&operands[0], &result_count) : NULL;
    Op op = op_new(OP_COLLECTIVE, instruction, 1 + sources, result_count);
    op.in[0] = lower_source(lowering, &operands[count - 1], TYPE_U32);
    for (uint32_t i = 1; i <= sources; i++)
        op.in[i] = lower_source(lowering, &operands[i], opcode == PTX_VOTE ? TYPE_PRED : type);
    for (uint32_t i = 0; i < result_count; i++) {
        PtxType first = type == TYPE_PRED ? TYPE_PRED : TYPE_B32;
        op.out[i] = lower_target(lowering, &results[i], i ? TYPE_PRED : first);
    }
    return op;
}

void lower_around_guard(Lowering *lowering, void (*lower)(Lowering *)) {
    bool is_guarded = lowering->guard != ALWAYS;
    uint32_t skip = lower_new_label(lowering);
    if (is_guarded)
        lower_jump(lowering, lowering->guard, ~lowering->guard_flip, skip);
    lower(lowering);
    if (is_guarded) {
        lower_start_block(lowering);
        lower_place_label(lowering, skip);
    }
}

static void lower_unguarded(Lowering *lowering) {
    const PtxInstruction *instruction = lowering->instruction;
    Op op;
    switch (instruction->opcode) {
    case PTX_CALL:
        op = call_op(lowering);
        break;
    case PTX_RET:
        op = return_op(lowering);
        break;
    case PTX_EXIT:
        op = op_new(OP_EXIT, instruction, 0, 0);
        break;
    case PTX_TRAP:
    case PTX_BRKPT:
        op = op_new(OP_TRAP, instruction, 0, 0);
        break;
    case PTX_BAR:
    case PTX_BARRIER:
        op = ptx_has(instruction, MOD_WARP) ? collective_op(lowering) : barrier_op(lowering);
        break;
    case PTX_SHFL:
    case PTX_VOTE:
    case PTX_MATCH:
    case PTX_REDUX:
    case PTX_ELECT:
        op = collective_op(lowering);
        break;
    default:
        op = op_new(OP_UNSUPPORTED, instruction, 0, 0);
    }
    lower_end_block(lowering, op);
}

/* An instruction that may suspend or end a thread is never guarded. */
void lower_control(Lowering *lowering) {
    if (ptx_has(lowering->instruction, MOD_CLUSTER))
        lower_cluster_barrier(lowering);
    else
        lower_around_guard(lowering, lower_unguarded);
}

void lower_branch(Lowering *lowering) {
    const PtxInstruction *instruction = lowering->instruction;
    const PtxOperand *operands = instruction->operands;
    uint32_t count = instruction->operand_count;
    if (instruction->opcode == PTX_BRA && count == 1 && operands[0].kind == OPERAND_LABEL) {
        lower_jump(lowering, lowering->guard, lowering->guard_flip, operands[0].index);
    } else if (instruction->opcode == PTX_BRX && count == 2 && lowering->guard == ALWAYS) {
        Register choice = lower_source(lowering, &operands[0], TYPE_U32);
        for (uint32_t i = 0; i < operands[1].count; i++) {
            Register chosen = lower_helper(lowering, helper_equals, i, choice, TYPE_PRED);
            lower_jump(lowering, chosen, 0, operands[1].items[i].index);
        }
        lower_end_block(lowering, op_new(OP_TRAP, instruction, 0, 0));
    } else {
        lowering->failed = true;
    }
}
