/* ptxas folds moves, constants and parts of addresses into the instructions that use them, splits
 * 64-bit integers in two, and expands division and roots. The card's file prices the result. */
#include "estimate/costs.h"

#include <string.h>

static const Cost nothing = {0};

static Cost on(Unit unit, double cycles, double latency, Cause cause) {
    return (Cost){1, unit, cycles, latency, cause, false};
}

/* `count` instructions, of which `depth` wait for each other. */
static Cost several(Cost one, double count, double depth) {
    one.instructions *= count;
    one.cycles *= count;
    one.latency *= depth;
    return one;
}

static Cost logic(void) {
    return on(UNIT_INTEGER, card.integer_cycles, card.integer_latency, CAUSE_INSTRUCTIONS);
}

/* Half of these are sent to the multiplier, to spare the integer pipe. */
static Cost addition(void) {
    return on(UNIT_INTEGER, card.integer_cycles / 2, card.integer_latency, CAUSE_INSTRUCTIONS);
}

static Cost multiplication(void) {
    return on(UNIT_FLOAT, card.multiply_cycles, card.multiply_latency, CAUSE_INSTRUCTIONS);
}

static Cost single(void) {
    return on(UNIT_FLOAT, card.float_cycles, card.float_latency, CAUSE_ARITHMETIC);
}

static Cost conversion(Cause cause) {
    return on(UNIT_SPECIAL, card.convert_cycles, card.convert_latency, cause);
}

/* A sequence that was timed whole. */
static Cost sequence(double instructions, double cycles, double latency) {
    return (Cost){instructions, UNIT_SPECIAL, cycles, latency, CAUSE_DIVISION, true};
}

static const Op *writer_of(const Values *values, Register value) {
    const PtxIndices *writers = &values->mentions.writers[value];
    return writers->count == 1 ? &values->routine.ops.items[writers->items[0]] : NULL;
}

static bool is_read_only_by(const Values *values, const Op *op, PtxOpcode a, PtxOpcode b) {
    VECTOR_EACH (index, values->mentions.readers[op->out[0]]) {
        const Op *reader = &values->routine.ops.items[*index];
        if (reader->kind != OP_USE && reader->ptx->opcode != a && reader->ptx->opcode != b)
            return false;
    }
    return true;
}

static bool is_constant(const Values *values, Register value) {
    return values->routine.registers.items[value].is_constant;
}

/* A scaled index, which an addition takes in as LEA or IMAD.WIDE. */
static bool is_folded_index(const Values *values, const Op *op) {
    if (!op || op->kind != OP_ALU || op->in_count != 2 || op->ptx->types[0] >= TYPE_F16)
        return false;
    bool scales = (op->ptx->opcode == PTX_SHL && is_constant(values, op->in[1])) ||
                  (op->ptx->opcode == PTX_MUL && !ptx_has(op->ptx, MOD_HI) &&
                   (ptx_has(op->ptx, MOD_WIDE) || ptx_type_size(op->ptx->types[0]) < 8));
    return scales && is_read_only_by(values, op, PTX_ADD, PTX_ADD);
}

static Cost integer_addition(const Values *values, const Op *op, bool is_wide) {
    for (uint32_t i = 0; i < op->in_count; i++) {
        const Op *index = writer_of(values, op->in[i]);
        if (is_folded_index(values, index) && index->ptx->opcode == PTX_MUL)
            return multiplication();
    }
    if (op->in_count == 2 && is_constant(values, op->in[1]) &&
        is_read_only_by(values, op, PTX_LD, PTX_ST) &&
        (is_wide || values->mentions.writers[op->out[0]].count == 1) &&
        values->mentions.readers[op->out[0]].count)
        return nothing; /* it becomes an offset */
    return several(addition(), 1 + is_wide, 1);
}

/* It multiplies by the divisor's reciprocal, which is worked out before a loop if it can be. Signs
 * take a quarter of the time, and 64 bits are a subroutine. */
static Cost integer_division(const Values *values, const Op *op, bool is_wide) {
    PtxType type = op->ptx->types[0];
    double share = (type >= TYPE_S8 && type <= TYPE_S64 ? 1 : 0.75) * (is_wide ? 4 : 1);
    if (is_constant(values, op->in[1]))
        return several(multiplication(), 4 * share, 4 * share);
    if (!is_wide && values->is_in_loop[op - values->routine.ops.items] &&
        is_same_in_all_threads(&values->routine, &values->mentions, op->in[1]))
        return several(addition(), 12 * share, 10 * share);
    Cost cost = several(sequence(24, card.integer_divide_cycles, card.integer_divide_latency),
                        share, share);
    cost.is_fenced = is_wide;
    return cost;
}

static Cost integer_cost(const Values *values, const Op *op) {
    bool is_wide = ptx_type_size(op->ptx->types[0]) == 8;
    if (is_folded_index(values, op))
        return nothing;
    switch (op->ptx->opcode) {
    case PTX_ADD:
    case PTX_SUB:
    case PTX_NEG:
        return integer_addition(values, op, is_wide);
    case PTX_SHL:
        return several(addition(), 1 + is_wide, 1);
    case PTX_MUL:
    case PTX_MAD:
        return is_wide ? several(multiplication(), 4, 3) : multiplication();
    case PTX_DIV:
    case PTX_REM:
        return integer_division(values, op, is_wide);
    case PTX_POPC:
    case PTX_CLZ:
    case PTX_BFIND:
    case PTX_BREV:
        return several(conversion(CAUSE_INSTRUCTIONS), 1 + is_wide, 1);
    case PTX_AND:
    case PTX_OR:
    case PTX_XOR:
    case PTX_NOT:
        /* A comparison can combine its result with another. */
        return op->ptx->types[0] == TYPE_PRED ? nothing : several(logic(), 1 + is_wide, 1);
    default:
        return several(logic(), 1 + is_wide, 1);
    }
}

/* Without .ftz, three more instructions scale the smallest numbers. */
static Cost approximation(const PtxInstruction *ptx) {
    Cost cost = on(UNIT_SPECIAL, card.special_cycles, card.special_latency, CAUSE_SPECIAL);
    bool is_angle = ptx->opcode == PTX_SIN || ptx->opcode == PTX_COS;
    double more = is_angle ? 1 : ptx_has(ptx, MOD_FTZ) ? ptx->opcode == PTX_DIV : 3;
    cost.instructions += more;
    cost.latency += more * card.float_latency;
    return cost;
}

static Cost float_cost(const PtxInstruction *ptx) {
    switch (ptx->opcode) {
    case PTX_NEG:
    case PTX_ABS:
        return nothing;
    case PTX_ADD:
    case PTX_SUB:
    case PTX_MUL:
    case PTX_FMA:
    case PTX_MAD:
        return ptx->types[0] == TYPE_F32
                   ? single()
                   : on(UNIT_FLOAT, card.half_cycles, card.half_latency, CAUSE_ARITHMETIC);
    case PTX_DIV:
    case PTX_RCP:
    case PTX_SQRT:
        if (ptx_has(ptx, MOD_APPROX) || ptx_has(ptx, MOD_FULL))
            return approximation(ptx);
        return ptx->opcode == PTX_DIV
                   ? sequence(11, card.float_divide_cycles, card.float_divide_latency)
                   : sequence(10, card.float_root_cycles, card.float_root_latency);
    case PTX_RSQRT:
    case PTX_SIN:
    case PTX_COS:
    case PTX_EX2:
    case PTX_LG2:
    case PTX_TANH:
        return approximation(ptx);
    default:
        return logic();
    }
}

static Cost double_cost(const PtxInstruction *ptx) {
    /* Of a sequence's instructions about half are double, and the others steer it. */
    enum { SEQUENCE_INSTRUCTIONS = 18 };
    switch (ptx->opcode) {
    case PTX_NEG:
    case PTX_ABS:
        return nothing;
    case PTX_SELP:
    case PTX_COPYSIGN:
        return several(logic(), 2, 1);
    case PTX_RCP:
    case PTX_RSQRT:
    case PTX_DIV:
        if (ptx_has(ptx, MOD_FTZ))
            return on(UNIT_SPECIAL, card.special_cycles, card.special_latency, CAUSE_DOUBLE);
        return (Cost){SEQUENCE_INSTRUCTIONS,      UNIT_DOUBLE,  card.double_divide_cycles,
                      card.double_divide_latency, CAUSE_DOUBLE, true};
    case PTX_SQRT:
        return (Cost){SEQUENCE_INSTRUCTIONS,    UNIT_DOUBLE,  card.double_root_cycles,
                      card.double_root_latency, CAUSE_DOUBLE, true};
    default:
        return on(UNIT_DOUBLE, card.double_cycles, card.double_latency, CAUSE_DOUBLE);
    }
}

/* A few wide constants stay in registers. More are made anew at each use, in two halves. */
static Cost with_constants(const Values *values, const Op *op, Cost cost) {
    enum { KEPT_CONSTANTS = 6 };
    for (uint32_t i = 0; i < op->in_count && values->wide_constants > KEPT_CONSTANTS; i++) {
        const Op *move = writer_of(values, op->in[i]);
        bool is_moved = move && move->ptx->opcode == PTX_MOV && move->in_count == 1;
        cost.instructions +=
            2 *
            is_wide_constant(&values->routine.registers.items[is_moved ? move->in[0] : op->in[i]]);
    }
    return cost;
}

static Cost conversion_cost(const PtxInstruction *ptx) {
    PtxType to = ptx->types[0], from = ptx->types[1];
    if (to < TYPE_F16 && from < TYPE_F16)
        return from == TYPE_S32 && to == TYPE_S64 ? addition() : nothing;
    if (to == TYPE_F64 || from == TYPE_F64)
        return conversion(CAUSE_DOUBLE);
    if (to == TYPE_F32 && from == TYPE_F32 && ptx_has(ptx, MOD_SAT))
        return nothing;
    bool rounds = to < TYPE_F16 || to == from;
    return rounds ? conversion(CAUSE_SPECIAL) : logic();
}

static Cost arithmetic_cost(const Values *values, const Op *op) {
    const PtxInstruction *ptx = op->ptx;
    if (op->is_helper || !op->out_count)
        return nothing;
    switch (ptx->opcode) {
    case PTX_MOV:
    case PTX_CVTA:
    case PTX_LD:
    case PTX_ST:
        return nothing;
    case PTX_CVT:
        return conversion_cost(ptx);
    default:
        return ptx->types[0] == TYPE_F64   ? with_constants(values, op, double_cost(ptx))
               : ptx->types[0] >= TYPE_F16 ? float_cost(ptx)
                                           : integer_cost(values, op);
    }
}

/* The units that an access keeps busy depend on its addresses: see traffic.c. */
static Cost access_cost(const Values *values, const Op *op) {
    Cost cost = {1, .cause = CAUSE_INSTRUCTIONS};
    if (op->ordering.is_bulk)
        return nothing; /* the copy engine makes it */
    if (op->space == SPACE_SHARED) {
        cost.instructions = op->counted_size && !op->ordering.is_async;
        cost.latency = card.shared_latency;
    } else if (op->space == SPACE_CONST || op->space == SPACE_PARAM) {
        if (is_constant(values, op->in[0]))
            return nothing; /* an operand may name a constant */
        cost.latency = card.constant_latency;
    }
    return cost;
}

/* Multiply-adds of 16 bits that take as long as the instruction, whose shape is in its text. */
static double matrix_size(const PtxInstruction *ptx) {
    const char *shape = strstr(ptx->text, "mma.") ? strstr(ptx->text, ".m") : NULL;
    for (; shape; shape = strstr(shape + 1, ".m")) {
        char *end;
        double size = (double)strtol(shape + 2, &end, 10);
        if (size <= 0 || *end != 'n')
            continue;
        size *= (double)strtol(end + 1, &end, 10);
        size *= *end == 'k' ? (double)strtol(end + 1, NULL, 10) : 0;
        if (strstr(ptx->text, "wmma.load") || strstr(ptx->text, "wmma.store"))
            return 0;
        size /= strstr(ptx->text, "wgmma") ? SCHEDULERS : 1;
        return strstr(ptx->text, "tf32") ? 2 * size : strstr(ptx->text, ".f64") ? 16 * size : size;
    }
    return 0;
}

static Cost collective_cost(const PtxInstruction *ptx) {
    switch (ptx->opcode) {
    case PTX_SHFL:
    case PTX_REDUX:
        return on(UNIT_L1, card.shuffle_cycles, card.shuffle_latency, CAUSE_SHUFFLES);
    case PTX_MATCH: /* and more for each different value: see traffic.c */
        return on(UNIT_MATCH, 0, card.shuffle_latency, CAUSE_SHUFFLES);
    default:
        return logic();
    }
}

Cost cost_of(const Values *values, const Op *op) {
    if (values->is_folded[op - values->routine.ops.items])
        return nothing;
    double matrix = op->is_helper ? 0 : matrix_size(op->ptx);
    double rate = op->ptx->opcode == PTX_WGMMA ? card.warpgroup_rate : card.matrix_rate;
    if (matrix > 0)
        return on(UNIT_MATRIX, matrix / rate, card.matrix_latency, CAUSE_MATRIX);
    switch (op->kind) {
    case OP_ALU:
        return arithmetic_cost(values, op);
    case OP_LOAD:
    case OP_LOAD_PART:
    case OP_STORE:
    case OP_ATOMIC:
        return access_cost(values, op);
    case OP_TEXTURE:
        return on(UNIT_TEXTURE, card.texture_cycles, card.texture_latency, CAUSE_TEXTURE);
    case OP_COLLECTIVE:
        return op->is_helper ? nothing : collective_cost(op->ptx);
    case OP_BARRIER:
        return on(UNIT_BARRIER, card.barrier_cycles, 0, CAUSE_BARRIERS);
    case OP_PARAMETER:
        return (Cost){.instructions = op->size == 8 ? 1 : 0.5, .cause = CAUSE_INSTRUCTIONS};
    case OP_USE:
    case OP_STACK_ADDRESS:
    case OP_JUMP:
        return nothing;
    default:
        return (Cost){.instructions = 1, .cause = CAUSE_INSTRUCTIONS};
    }
}
