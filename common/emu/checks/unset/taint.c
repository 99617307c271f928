/* Unset values in registers. A warp is watched only while it holds one. */
#include "checks/unset/taint.h"

#include <string.h>

/* The caller must give it some lanes. */
static Taint *taint_new(Tainter *self, Warp *warp, const Frame *frame, Register number) {
    TaintFrame *own = &self->frames.items[frame->slot];
    if (!own->registers) {
        own->count = frame->routine->registers.count;
        own->registers = NEW(Taint *, own->count);
    }
    Taint **taint = &own->registers[number];
    *taint = *taint ? *taint : NEW(Taint, 1);
    taint_count(self, warp, !(*taint)->lanes);
    return *taint;
}

static void give_each_lane_an_origin(Taint *taint) {
    for (unsigned lane = WARP_SIZE; taint->is_alike && taint->lanes && lane-- > 0;)
        taint->origins[lane] = taint_origin(taint, lane);
    taint->is_alike = false;
}

void taint_set_alike(Tainter *self, Warp *warp, Register number, Lanes lanes, TaintOrigin origin,
                     const int32_t distances[WARP_SIZE]) {
    Taint *taint = taint_new(self, warp, warp->now.frame, number);
    if (taint->lanes & ~lanes) {
        give_each_lane_an_origin(taint);
        FOR_EACH_LANE (lane, lanes) {
            taint->bits[lane] = UINT32_MAX;
            taint->origins[lane] = origin;
            taint->origins[lane].offset += distances[lane];
        }
    } else {
        taint->is_alike = true;
        taint->origins[0] = origin;
        memmove(taint->distances, distances, sizeof taint->distances);
        FOR_LANES (lane)
            taint->bits[lane] = UINT32_MAX;
    }
    taint->lanes |= lanes;
}

void taint_set(Tainter *self, Warp *warp, const Frame *frame, Register number, unsigned lane,
               uint64_t bits, TaintOrigin origin) {
    unsigned width = frame_width(frame, number);
    bits &= width ? low_bytes(width) : 1;
    if (!bits) {
        taint_clear(self, warp, frame, number, 1U << lane);
        return;
    }
    Taint *taint = taint_new(self, warp, frame, number);
    give_each_lane_an_origin(taint);
    taint->lanes |= 1U << lane;
    taint->bits[lane] = bits;
    taint->origins[lane] = origin;
}

void taint_clear(Tainter *self, Warp *warp, const Frame *frame, Register number, Lanes lanes) {
    if (taint_lanes(self, frame, number)) {
        Taint *taint = taint_of(self, frame, number);
        taint->lanes &= ~lanes;
        taint_count(self, warp, taint->lanes ? 0 : -1);
    }
}

void taint_enter(Tainter *self, Warp *warp, const Frame *frame) {
    VECTOR_EACH (number, frame->routine->unset) {
        Taint *taint = taint_new(self, warp, frame, *number);
        unsigned width = frame_width(frame, *number);
        taint->lanes = frame->lanes;
        taint->is_alike = false;
        FOR_LANES (lane) {
            taint->bits[lane] = width ? low_bytes(width) : 1;
            taint->origins[lane] = (TaintOrigin){.source = FROM_REGISTER};
        }
    }
}

void taint_leave(void *context, Warp *warp, const Frame *frame) {
    Tainter *self = context;
    for (Register i = 0;
         taint_warp(self, warp)->tainted && i < self->frames.items[frame->slot].count; i++)
        taint_clear(self, warp, frame, i, ALL_LANES);
}

/* The register's value has an effect. It is then taken as set, so one mistake gives one finding. */
static void require(Tainter *self, Warp *warp, Register number, Lanes lanes, TaintUse use) {
    const Frame *frame = warp->now.frame;
    Lanes unset = taint_lanes(self, frame, number) & lanes;
    if (unset) {
        unsigned lane = __builtin_ctz(unset);
        TaintOrigin origin = taint_origin(taint_of(self, frame, number), lane);
        taint_report(self, warp, lane, &origin, use);
        taint_clear(self, warp, frame, number, unset);
    }
}

static void check_guard(Tainter *self, Warp *warp) {
    const Op *op = warp->now.op;
    Lanes steered = taint_lanes(self, warp->now.frame, op_guard(op)) & warp->now.lanes;
    if (steered && op->kind == OP_BRANCH)
        steered &= ~taint_racy_branch(self, warp, steered);
    if (steered && !(op->kind == OP_BRANCH && taint_detour(self, warp, steered)))
        require(self, warp, op_guard(op), steered, USE_BRANCH);
}

void taint_step(void *context, Warp *warp, Lanes active) {
    Tainter *self = context;
    const Op *op = warp->now.op;
    const Frame *frame = warp->now.frame;
    if (!self->frames.items[frame->slot].registers)
        return;
    Lanes excused = taint_warp(self, warp)->detouring ? taint_rejoin(self, warp) : 0;
    if (op->kind == OP_USE)
        return;
    if (op->kind == OP_ALU) {
        taint_arithmetic(self, warp, active);
        return;
    }
    check_guard(self, warp);
    if (op->kind == OP_ATOMIC || op->kind == OP_LOAD_PART || op->kind == OP_BARRIER)
        for (uint32_t i = 1; i < op->in_count; i++)
            require(self, warp, op->in[i], active, USE_COMBINED);
    if (op->kind == OP_BULK)
        for (uint32_t i = 1; i < op->in_count; i++)
            require(self, warp, op->in[i], active, USE_ADDRESS);
    if (op->kind == OP_TEXTURE)
        for (uint32_t i = 1; i <= op->size && i < 4; i++)
            require(self, warp, op->in[i], active, USE_COORDINATE);
    if (op->in_count && op->kind != OP_RETURN) {
        require(self, warp, op->in[0], active & ~excused,
                op->kind == OP_COLLECTIVE ? USE_MASK : USE_ADDRESS);
    }
    for (uint32_t i = 0; i < op->out_count && op->kind != OP_COLLECTIVE; i++)
        taint_clear(self, warp, frame, op->out[i], op->writes_temporaries ? ALL_LANES : active);
}

void taint_pass(void *context, Warp *warp, const Frame *from, Register source, const Frame *to,
                Register target) {
    Tainter *self = context;
    const Taint *taint = taint_of(self, from, source);
    taint_clear(self, warp, to, target, warp->now.lanes);
    FOR_EACH_LANE (lane, taint_lanes(self, from, source) & warp->now.lanes)
        taint_set(self, warp, to, target, lane, taint->bits[lane], taint_origin(taint, lane));
}

static void gather(Tainter *self, const Meeting *meeting, Taint *given) {
    for (const Path *part = meeting->parts; part < meeting->parts + meeting->part_count; part++) {
        const Taint *taint =
            part->op->in_count > 1 ? taint_of(self, part->frame, part->op->in[1]) : NULL;
        FOR_EACH_LANE (lane, taint ? taint->lanes & part->lanes : 0) {
            given->lanes |= 1U << lane;
            given->bits[lane] = taint->bits[lane];
            given->origins[lane] = taint_origin(taint, lane);
        }
    }
}

static void receive(Tainter *self, Warp *warp, const Meeting *meeting, const Taint *given,
                    const Path *part, unsigned lane) {
    const PtxInstruction *ptx = part->op->ptx;
    Register result = part->op->out[0];
    if (ptx->opcode == PTX_SHFL) {
        unsigned source = meeting->sources[lane];
        if (taint_lanes(self, part->frame, part->op->in[2]) >> lane & 1) {
            TaintOrigin chooser = taint_origin(taint_of(self, part->frame, part->op->in[2]), lane);
            chooser.is_computed = true;
            taint_set(self, warp, part->frame, result, lane, UINT64_MAX, chooser);
        } else if (!(meeting->lanes >> source & 1)) {
            bool is_named = frame_read(part->frame, part->op->in[0], lane) >> source & 1;
            TaintOrigin absent = {is_named ? FROM_SHUFFLE : FROM_OUTSIDE_MASK,
                                  .read_site = path_site(part) + 1, .offset = source};
            taint_set(self, warp, part->frame, result, lane, UINT64_MAX, absent);
        } else if (given->lanes >> source & 1) {
            taint_set(self, warp, part->frame, result, lane, given->bits[source],
                      given->origins[source]);
        }
        return;
    }
    Lanes unset = given->lanes & meeting->members[lane];
    if (unset) {
        TaintOrigin origin = given->origins[__builtin_ctz(unset)];
        bool by_lane =
            ptx_has(ptx, MOD_BALLOT) || (ptx->opcode == PTX_MATCH && !(unset >> lane & 1));
        origin.is_computed = true;
        taint_set(self, warp, part->frame, result, lane, by_lane ? unset : UINT64_MAX, origin);
    }
}

void taint_meet(void *context, Warp *warp, const Meeting *meeting) {
    Tainter *self = context;
    if (warp->now.op->matrix) {
        taint_matrix(self, warp, meeting);
        return;
    }
    if (!taint_warp(self, warp)->tainted &&
        (meeting->lanes == ALL_LANES || !warp->now.op->out_count))
        return;
    Taint given;
    given.lanes = 0;
    given.is_alike = false;
    gather(self, meeting, &given);
    for (const Path *part = meeting->parts; part < meeting->parts + meeting->part_count; part++) {
        for (uint32_t i = 0; i < part->op->out_count; i++)
            taint_clear(self, warp, part->frame, part->op->out[i], part->lanes);
        FOR_EACH_LANE (lane, part->op->out_count ? part->lanes : 0)
            receive(self, warp, meeting, &given, part, lane);
    }
}
