/* The common case of a load, store or atomic: every lane is in one region, in bounds and aligned.
 * That is known from the pattern alone. Anything else goes to address.c. */
#include "machine/internal.h"

enum { PREFETCH_BYTES = 1024 };

INLINE bool fits(const Region *region, const Pattern *pattern, uint64_t base, uint32_t size) {
    uint64_t first = base + pattern->low - region->address;
    return first < region->size && first + pattern->span <= region->size &&
           !((base | pattern->bits) & (size - 1));
}

/* These bring the pattern up to date, and its `first` and `is_current`. */
INLINE void match_narrow(Pattern *pattern, const Op *op, const uint32_t *addresses, Lanes lanes) {
    uint32_t first = addresses[__builtin_ctz(lanes)];
    Eight differs = {0};
    for (size_t i = 0; i < EIGHTS; i++)
        differs |= ((((const Eight *)addresses)[i] - first) & ((Eight *)pattern->keep)[i]) ^
                   ((Eight *)pattern->delta)[i];
    if (pattern->lanes != lanes || ANY_BIT(differs))
        pattern_of_narrow(pattern, addresses, lanes, op->size);
    pattern->first = first;
    pattern->is_current = true;
}

INLINE void match_wide(Pattern *pattern, const Op *op, const uint64_t *addresses, Lanes lanes) {
    uint64_t first = pattern->first = addresses[__builtin_ctz(lanes)];
    bool is_same = pattern->is_widened && pattern->lanes == lanes;
    if (is_same) {
        Four differs = {0};
        for (size_t i = 0; i < FOURS; i++)
            differs |= ((((const Four *)addresses)[i] - first) ^ ((Four *)pattern->wide_delta)[i]) &
                       ((Four *)pattern->wide_keep)[i];
        is_same = !ANY_BIT(differs);
    }
    pattern->is_current = is_same || pattern_of_wide(pattern, addresses, lanes, op->size);
}

INLINE void widen(uint32_t *restrict words, const uint8_t *restrict bytes) {
    FOR_LANES (lane)
        words[lane] = bytes[lane];
}

/* Loads a word or an unsigned byte. For lanes that are in step, all 32 are read if they are there,
 * and the idle ones dropped. False if that is left to move_data. */
INLINE bool load_lone(Eight *result, const Access *access, int64_t size, bool is_whole) {
    const Pattern *pattern = access->pattern;
    const uint8_t *bytes = access->region->bytes;
    Eight aside[EIGHTS];
    Eight *values = is_whole ? result : aside;
    int64_t row = access->offset - size * __builtin_ctz(pattern->lanes);
    bool is_row = pattern->is_in_step && row >= 0 &&
                  (uint64_t)(row + size * WARP_SIZE) <= access->region->size;
    if (is_row) { /* the warps that follow mostly want the rows that follow */
        __builtin_prefetch(bytes + row + PREFETCH_BYTES);
        __builtin_prefetch(bytes + row + PREFETCH_BYTES + 64);
    }
    if (is_row && size == 4)
        for (size_t i = 0; i < EIGHTS; i++)
            values[i] = ((const Eight *)(bytes + row))[i];
    else if (is_row)
        widen((uint32_t *)values, bytes + row);
    else if (size == 4)
        load_word(values, pattern, bytes + access->offset, true);
    else
        return false;
    if (!is_whole)
        lanes_blend(result, aside, 4, pattern->lanes);
    return true;
}

static bool all_accept_series(const Warp *warp, const Access *access) {
    const Worker *worker = warp->worker;
    FOR_EACH_LANE (listener, TAKE_ACCESS(worker, access->region)) {
        const Events *events = worker->subscribers.events[listener];
        if (!events->accepts_series ||
            !events->accepts_series(worker->selves[listener], warp, access))
            return false;
    }
    return true;
}

static void try_series(const Warp *warp, Pattern *pattern, Access *access) {
    const Op *op = warp->now.op;
    const Region *region = access->region;
    uint64_t base = region->address + access->offset;
    access->leads = fits(region, pattern, base + op->series.low, op->size) &&
                    fits(region, pattern, base + op->series.high, op->size) &&
                    all_accept_series(warp, access);
    pattern->cleared = access->leads ? region->bytes + access->offset - op->offset : NULL;
}

/* False if the lanes must be looked at one by one. */
INLINE bool execute(Warp *warp, const Op *op, char *registers, Pattern *pattern, Lanes lanes) {
    Worker *worker = warp->worker;
    const Region *region = &pattern->region;
    if (!op->repeats_address || !pattern->is_current) {
        const void *addresses = registers + op->operands.source[0];
        if (op->narrow_address)
            match_narrow(pattern, op, addresses, lanes);
        else if (op->space != SPACE_LOCAL)
            match_wide(pattern, op, addresses, lanes);
        if (op->space == SPACE_LOCAL || !pattern->is_current)
            return false;
    }
    uint64_t base = pattern->first + op->offset;
    const AccessTaker *takers = worker->subscribers.of_accesses[false];
    if (op->narrow_address || base >> WINDOW_SHIFT == WINDOW_SHARED) {
        base = op->narrow_address ? (uint32_t)base : base & ~WINDOW(WINDOW_SHARED);
        uint64_t array = (base >> SHARED_SHIFT) - 1;
        region = &warp->block->arrays[array < warp->block->array_count ? array : 0];
        takers = worker->subscribers.of_accesses[true];
    }
    if (!fits(region, pattern, base, op->size))
        return false;
    int64_t offset = (int64_t)(base - region->address);
    Access access = {region, pattern, offset, false, false};
    if (op->series.followers)
        try_series(warp, pattern, &access);
    NOTIFY_TAKERS(takers, warp, &access);

    Eight *values = (Eight *)(registers + op->operands.result[0]);
    bool is_whole = op->writes_temporaries || lanes == warp->now.frame->lanes;
    if (op->kind == OP_LOAD && op->size == 4 && op->element_count == 1) {
        load_lone(values, &access, 4, is_whole);
    } else if (op->kind == OP_LOAD && op->element_size == 4 && is_whole) {
        load_words(registers, op, pattern, region->bytes + offset);
    } else if (op->kind == OP_STORE && op->size == 4 && op->element_count == 1 &&
               pattern->shape == SHAPE_LINEAR) {
        Eight *row = (Eight *)(region->bytes + offset);
        for (size_t i = 0; i < EIGHTS; i++)
            row[i] = values[i];
        worker->changes++;
    } else if (op->kind != OP_LOAD || op->size != 1 || op->is_signed ||
               !load_lone(values, &access, 1, is_whole)) {
        move_data(warp, &access);
    }
    return true;
}

VECTORISED static void execute_any(Warp *warp, char *registers, Pattern *pattern, Lanes lanes) {
    const Op *op = warp->now.op;
    pattern->cleared = NULL;
    if (!execute(warp, op, registers, pattern, lanes))
        access_lane_by_lane(warp, lanes);
    if (op->kind == OP_STORE || op->kind == OP_ATOMIC)
        warp->block->surcharge += __builtin_popcount(lanes);
    if (op->ordering.is_strong && op->kind != OP_STORE && (op->used_elements & 1))
        warp_note_poll(warp, lanes);
}

void access_execute(Warp *warp, Lanes lanes) {
    const Op *op = warp->now.op;
    if (op->kind != OP_USE || warp->worker->subscribers.accessed)
        execute_any(warp, warp->now.frame->registers, &warp->worker->patterns[op->pattern], lanes);
}

void access_parameter(const Run *run, Frame *frame, const Op *op, Lanes lanes) {
    frame_fill(frame, op->out[0], value_load(run->arguments + op->offset, op), lanes);
}
