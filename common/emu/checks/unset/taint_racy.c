/* Taints the values of loads that race, to see whether they have an effect: see racy_loads.h. */
#include "checks/unset/taint.h"

void taint_racy_load(Tainter *self, Warp *warp, const Access *access) {
    RacyLoads *loads = &self->speculation->racy_loads;
    const Op *op = warp->now.op;
    uint32_t site = path_site(&warp->now);
    uint32_t barriers = access->region->array ? taint_block(self, warp)->barriers : 0;
    FOR_EACH_LANE (lane, racy_loads_are_open(loads, site) ? access->pattern->lanes : 0) {
        int64_t offset = access->offset + access->pattern->delta[lane];
        for (uint32_t i = 0; i < op->out_count; i++, offset += op->element_size) {
            if (racy_loads_follow(loads, warp, lane, access->region, offset, barriers)) {
                taint_set(self, warp, warp->now.frame, op->out[i], lane,
                          op->is_signed ? UINT64_MAX : low_bytes(op->element_size),
                          (TaintOrigin){FROM_RACE, .read_site = site + 1});
            }
        }
    }
}

Lanes taint_racy_branch(Tainter *self, Warp *warp, Lanes tainted) {
    RacyLoads *loads = &self->speculation->racy_loads;
    const Path *now = &warp->now;
    Lanes lanes = 0;
    FOR_EACH_LANE (lane, tainted) {
        TaintOrigin origin = taint_origin(taint_of(self, now->frame, op_guard(now->op)), lane);
        /* A lifted load loses its line, so a test on the load's own line is the source's. */
        if (origin.source == FROM_RACE && origin.read_site != path_site(now) + 1) {
            racy_loads_note_branch(loads, origin.read_site - 1);
            lanes |= 1U << lane;
        }
    }
    taint_warp(self, warp)->steered |= lanes;
    if (lanes)
        loads->to_reverse = lanes;
    return lanes;
}

/* A store replaces the thread's last one to that place since a barrier, as a copy of a loop may
 * keep its values in a register. The digest is a sum, as the threads may take turns differently. */
static void digest(Tainter *self, Warp *warp, unsigned lane, uint64_t address, uint64_t value) {
    uint64_t *sum = &self->speculation->racy_loads.digest;
    uint64_t place = hash_mix(warp->block->number, taint_block(self, warp)->barriers);
    place = hash_mix(hash_mix(place, address), thread_of(warp, lane));
    uint64_t hash = hash_mix(place, value);
    *sum += hash;
    if (warp->now.op->kind == OP_STORE) {
        uint64_t *last = map_slot(&taint_warp(self, warp)->last_stores, place);
        *sum -= *last;
        *last = hash;
    }
}

void taint_racy_write(Tainter *self, Warp *warp, Lanes lanes, const Access *access) {
    const Op *op = warp->now.op;
    FOR_EACH_LANE (lane, lanes & taint_warp(self, warp)->steered) {
        uint64_t address =
            access ? access->region->address + access->offset + access->pattern->delta[lane] : 0;
        for (uint32_t i = 1; i < op->in_count; i++, address += op->element_size)
            digest(self, warp, lane, address, frame_read(warp->now.frame, op->in[i], lane));
    }
}
