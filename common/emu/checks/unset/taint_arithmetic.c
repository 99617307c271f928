/* Which bits of an arithmetic result are unset, given those of its sources. */
#include "checks/unset/taint.h"
#include "machine/helpers.h"

typedef struct {
    const Op *op;
    const Frame *frame;
    Lanes lanes; /* with an unset source */
    uint64_t in[ALU_SOURCES][WARP_SIZE], out[ALU_RESULTS][WARP_SIZE];
    Lanes computed; /* the rest hold plain copies */
} Masks;

/* If the operation only moves bits about: a bit for each source that it takes them from. */
static unsigned moved_sources(const Op *op) {
    const PtxInstruction *ptx = op->ptx;
    if (op->handler == helper_move_bytes)
        return 3;
    if (op->handler == helper_not || op->handler == helper_to_window)
        return 0;
    switch (ptx->opcode) {
    case PTX_MOV:
        return 15;
    case PTX_CVT:
        return ptx->types[0] < TYPE_F16 && ptx->types[1] < TYPE_F16 && !ptx_has(ptx, MOD_SAT);
    case PTX_SHL:
    case PTX_SHR:
    case PTX_BFE:
    case PTX_BREV:
        return 1;
    case PTX_SELP:
    case PTX_PRMT:
    case PTX_BFI:
    case PTX_SHF:
        return 3;
    default:
        return 0;
    }
}

/* Such an operation, run on the masks themselves, gives the masks of its results. */
static void run_on_masks(Masks *masks, unsigned moved) {
    const Op *op = masks->op;
    alignas(64) uint64_t scratch[ALU_SOURCES + ALU_RESULTS][WARP_SIZE] = {0};
    RegisterInfo registers[COUNT_OF(scratch)] = {0};
    AluOperands operands = {.mode = op->operands.mode};
    for (uint32_t i = 0; i < op->in_count + op->out_count; i++) {
        bool is_source = i < op->in_count;
        registers[i].slot = i * sizeof scratch[0];
        registers[i].width =
            frame_width(masks->frame, is_source ? op->in[i] : op->out[i - op->in_count]);
        *(is_source ? &operands.source[i] : &operands.result[i - op->in_count]) = registers[i].slot;
    }
    Routine routine = {.registers.items = registers};
    Frame frame = {.registers = (char *)scratch, .routine = &routine};
    Lanes steered = 0; /* by an unset value */
    for (uint32_t i = 0; i < op->in_count; i++) {
        FOR_EACH_LANE (lane, masks->lanes) {
            bool is_moved = moved >> i & 1;
            steered |= (Lanes)(!is_moved && masks->in[i][lane]) << lane;
            frame_write(&frame, i, lane,
                        is_moved ? masks->in[i][lane] : frame_read(masks->frame, op->in[i], lane));
        }
    }
    op->handler(frame.registers, &operands);
    bool is_shift = op->ptx->opcode == PTX_SHL || op->ptx->opcode == PTX_SHR;
    masks->computed = steered;
    FOR_EACH_LANE (lane, masks->lanes) {
        for (uint32_t i = 0; i < op->out_count; i++) {
            masks->out[i][lane] =
                steered >> lane & 1 ? UINT64_MAX : frame_read(&frame, op->in_count + i, lane);
        }
        if (is_shift && op->in_count == 2 && frame_read(masks->frame, op->in[1], lane) % 8)
            masks->computed |= 1U << lane;
    }
}

/* A set 0 decides an AND, and a set 1 an OR. With a constant, or a value that leaves the unset bits
 * alone, this is how fields are packed, and counts as a copy. */
static void combine_bits(Masks *masks) {
    const Op *op = masks->op;
    const RegisterInfo *registers = masks->frame->routine->registers.items;
    uint64_t flip = op->ptx->opcode == PTX_AND ? UINT64_MAX : 0;
    bool has_constant = registers[op->in[0]].is_constant || registers[op->in[1]].is_constant;
    FOR_EACH_LANE (lane, masks->lanes) {
        uint64_t unset = masks->in[0][lane] | masks->in[1][lane];
        uint64_t decided = 0;
        for (int i = 0; i < 2; i++)
            decided |= (frame_read(masks->frame, op->in[i], lane) ^ flip) & ~masks->in[i][lane];
        masks->out[0][lane] = unset & ~decided;
        masks->computed |= (Lanes)(!has_constant && (unset & decided)) << lane;
    }
}

static void spread(Masks *masks) {
    const PtxInstruction *ptx = masks->op->ptx;
    PtxOpcode opcode = ptx->opcode;
    bool is_bitwise = opcode == PTX_XOR || opcode == PTX_NOT;
    bool carries_up = ptx->types[0] < TYPE_F16 && masks->op->out_count == 1 &&
                      (opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_NEG ||
                       ((opcode == PTX_MUL || opcode == PTX_MAD) && !ptx_has(ptx, MOD_HI)));
    /* A 16-bit value may share its register with leftovers. */
    PtxType source_type = ptx->types[1] ? ptx->types[1] : ptx->types[0];
    uint32_t size = ptx_type_size(source_type);
    uint64_t meant =
        (size == 1 || size == 2) && !ptx_has(ptx, MOD_WIDE) ? low_bytes(size) : UINT64_MAX;
    masks->computed = masks->lanes;
    FOR_EACH_LANE (lane, masks->lanes) {
        uint64_t unset = 0;
        for (uint32_t i = 0; i < masks->op->in_count; i++)
            unset |= masks->in[i][lane] & meant;
        for (uint32_t i = 0; i < masks->op->out_count; i++) {
            masks->out[i][lane] = is_bitwise   ? unset
                                  : carries_up ? unset | -unset
                                               : -(uint64_t)(unset != 0);
        }
    }
}

static bool tests_equality(const Op *op) {
    const PtxInstruction *ptx = op->ptx;
    return ptx->opcode == PTX_SETP && ptx->types[0] < TYPE_F16 && op->in_count == 2 &&
           (ptx_has(ptx, MOD_EQ) || ptx_has(ptx, MOD_NE));
}

/* One set bit that differs decides it. nvcc turns `t == 0 && x == 0` into `(t | x) == 0`. */
static void settle_equality(Masks *masks) {
    const Op *op = masks->op;
    uint64_t meant = low_bytes(ptx_type_size(op->ptx->types[0]));
    FOR_EACH_LANE (lane, masks->lanes) {
        uint64_t differs =
            frame_read(masks->frame, op->in[0], lane) ^ frame_read(masks->frame, op->in[1], lane);
        bool is_decided = differs & meant & ~(masks->in[0][lane] | masks->in[1][lane]);
        for (uint32_t i = 0; i < op->out_count && is_decided; i++)
            masks->out[i][lane] = 0;
    }
}

/* The origin of the source that the lane's result is owed to. */
static TaintOrigin origin_of(Tainter *self, const Masks *masks, unsigned lane) {
    const Op *op = masks->op;
    uint32_t source = 0;
    if (op->ptx->opcode == PTX_SELP && op->in_count == 3)
        source = masks->in[2][lane] ? 2 : !frame_read(masks->frame, op->in[2], lane);
    for (uint32_t i = 0; !masks->in[source][lane] && i < op->in_count; i++)
        source = i;
    /* A racing value must not hide behind an unset one, which may be stored and never used. */
    for (uint32_t i = 0; op->ptx->opcode != PTX_SELP && i < op->in_count; i++)
        if (masks->in[i][lane] &&
            taint_origin(taint_of(self, masks->frame, op->in[i]), lane).source == FROM_RACE)
            source = i;
    return taint_origin(taint_of(self, masks->frame, op->in[source]), lane);
}

/* Sums and products of floats, whose first unset source is so in all the lanes. No value is racing
 * while racy loads are still sought. */
static bool propagate_floats(Tainter *self, Warp *warp, Lanes lanes) {
    const Op *op = warp->now.op;
    const Frame *frame = warp->now.frame;
    PtxOpcode opcode = op->ptx->opcode;
    if (op->ptx->types[0] != TYPE_F32 || op->out_count != 1 || op->is_helper ||
        (opcode != PTX_ADD && opcode != PTX_SUB && opcode != PTX_MUL && opcode != PTX_FMA) ||
        self->speculation->racy_loads.stage != RACY_LOADS_SOUGHT)
        return false;
    const Register *first = op->in;
    while (!(lanes & taint_lanes(self, frame, *first)))
        first++;
    const Taint *source = taint_of(self, frame, *first);
    if (lanes & ~source->lanes)
        return false;
    if (source->is_alike) {
        taint_set_alike(self, warp, op->out[0], lanes, taint_computed(warp, source->origins[0]),
                        source->distances);
        return true;
    }
    FOR_EACH_LANE (lane, lanes)
        taint_set(self, warp, frame, op->out[0], lane, UINT32_MAX,
                  taint_computed(warp, taint_origin(source, lane)));
    return true;
}

static void propagate(Tainter *self, Warp *warp, Lanes lanes) {
    if (propagate_floats(self, warp, lanes))
        return;
    const Op *op = warp->now.op;
    Masks masks;
    masks.op = op;
    masks.frame = warp->now.frame;
    masks.lanes = lanes;
    masks.computed = 0;
    for (uint32_t i = 0; i < op->in_count; i++) {
        const Taint *taint = taint_of(self, masks.frame, op->in[i]);
        FOR_EACH_LANE (lane, lanes)
            masks.in[i][lane] = taint && (taint->lanes >> lane & 1) ? taint->bits[lane] : 0;
    }
    unsigned moved = moved_sources(op);
    if (moved)
        run_on_masks(&masks, moved);
    else if ((op->ptx->opcode == PTX_AND || op->ptx->opcode == PTX_OR) && op->in_count == 2)
        combine_bits(&masks);
    else
        spread(&masks);
    if (tests_equality(op))
        settle_equality(&masks);
    FOR_EACH_LANE (lane, lanes) {
        TaintOrigin origin = origin_of(self, &masks, lane);
        origin = masks.computed >> lane & 1 ? taint_computed(warp, origin) : origin;
        for (uint32_t i = 0; i < op->out_count; i++)
            taint_set(self, warp, masks.frame, op->out[i], lane, masks.out[i][lane], origin);
    }
}

void taint_arithmetic(Tainter *self, Warp *warp, Lanes active) {
    const Op *op = warp->now.op;
    const Frame *frame = warp->now.frame;
    Lanes lanes = 0;
    for (uint32_t i = 0; i < op->in_count; i++)
        lanes |= taint_lanes(self, frame, op->in[i]) & active;
    if (lanes)
        propagate(self, warp, lanes);
    for (uint32_t i = 0; i < op->out_count; i++) {
        taint_clear(self, warp, frame, op->out[i],
                    (op->writes_temporaries ? ALL_LANES : active) & ~lanes);
    }
    /* A guarded instruction is a select. */
    const Taint *guard = taint_of(self, frame, op_guard(op));
    FOR_EACH_LANE (lane, guard ? guard->lanes & warp->now.lanes : 0) {
        TaintOrigin origin = taint_computed(warp, taint_origin(guard, lane));
        for (uint32_t i = 0; i < op->out_count; i++)
            taint_set(self, warp, frame, op->out[i], lane, UINT64_MAX, origin);
    }
}
