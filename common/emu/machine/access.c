/* The common case of a load, store or atomic: every lane is in one region, in bounds and aligned.
 * That is known from the pattern alone. Anything else goes to address.c. */
#include "machine/internal.h"

enum { PREFETCH_BYTES = 1024 };

/* The commonest accesses each have a handler with the others' tests left out. */
typedef enum { FORM_ANY, FORM_LOAD_WORD, FORM_LOAD_BYTE, FORM_STORE_WORD } AccessForm;

INLINE bool fits(const Region *region, const Pattern *pattern, uint64_t base, uint32_t size) {
    uint64_t first = base + pattern->low - region->address;
    return first < region->size && first + pattern->span <= region->size &&
           !((base | pattern->bits) & (size - 1));
}

/* These bring the pattern up to date, and its `first`. The second is false if there is none. */
INLINE void match_narrow(Pattern *pattern, const Op *op, const uint32_t *addresses, Lanes lanes) {
    uint32_t first = addresses[__builtin_ctz(lanes)];
    Eight differs = {0};
    for (size_t i = 0; i < EIGHTS; i++)
        differs |= ((((const Eight *)addresses)[i] - first) & ((Eight *)pattern->keep)[i]) ^
                   ((Eight *)pattern->delta)[i];
    if (pattern->lanes != lanes || ANY_BIT(differs))
        pattern_of_narrow(pattern, addresses, lanes, op->size);
    pattern->first = first;
}

INLINE bool match_wide(Pattern *pattern, const Op *op, const uint64_t *addresses, Lanes lanes) {
    uint64_t first = pattern->first = addresses[__builtin_ctz(lanes)];
    bool is_same = pattern->is_widened && pattern->lanes == lanes;
    if (is_same) {
        Four differs = {0};
        for (size_t i = 0; i < FOURS; i++)
            differs |= ((((const Four *)addresses)[i] - first) ^ ((Four *)pattern->wide_delta)[i]) &
                       ((Four *)pattern->wide_keep)[i];
        is_same = !ANY_BIT(differs);
    }
    return is_same || pattern_of_wide(pattern, addresses, lanes, op->size);
}

INLINE void widen(uint32_t *restrict words, const uint8_t *restrict bytes) {
    FOR_LANES (lane)
        words[lane] = bytes[lane];
}

/* Loads a word or an unsigned byte. For lanes that are in step, all 32 are read if they are there,
 * and the idle ones dropped. False if that is left to move_data. */
INLINE bool load_lone(const Warp *warp, const Op *op, char *registers, const Access *access,
                      int64_t size) {
    const Pattern *pattern = access->pattern;
    const uint8_t *bytes = access->region->bytes;
    bool is_whole = op->writes_temporaries || pattern->lanes == warp->now.frame->lanes;
    Eight *values = (Eight *)(registers + (is_whole ? op->operands.result[0] : SPARE_SLOT));
    int64_t row = access->offset - size * __builtin_ctz(pattern->lanes);
    if (pattern->is_in_step && row >= 0 &&
        (uint64_t)(row + size * WARP_SIZE) <= access->region->size) {
        /* The warps that follow mostly want the rows that follow. */
        __builtin_prefetch(bytes + row + PREFETCH_BYTES);
        __builtin_prefetch(bytes + row + PREFETCH_BYTES + 64);
        for (size_t i = 0; i < EIGHTS && size == 4; i++)
            values[i] = ((const Eight *)(bytes + row))[i];
        if (size == 1)
            widen((uint32_t *)values, bytes + row);
    } else if (size == 4) {
        load_word(values, pattern, bytes + access->offset, true);
    } else {
        return false;
    }
    if (!is_whole)
        lanes_blend(registers + op->operands.result[0], values, 4, pattern->lanes);
    return true;
}

INLINE bool store_row(const Warp *warp, const Op *op, const char *registers, const Access *access) {
    if (access->pattern->shape != SHAPE_LINEAR)
        return false;
    const Eight *values = (const Eight *)(registers + op->operands.result[0]);
    Eight *row = (Eight *)(access->region->bytes + access->offset);
    for (size_t i = 0; i < EIGHTS; i++)
        row[i] = values[i];
    warp->worker->changes++;
    return true;
}

INLINE bool load_vector(const Warp *warp, const Op *op, char *registers, const Access *access) {
    if (op->kind != OP_LOAD || op->element_size != 4 ||
        !(op->writes_temporaries || access->pattern->lanes == warp->now.frame->lanes))
        return false;
    load_words(registers, op, access->pattern, access->region->bytes + access->offset);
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

INLINE void announce(Warp *warp, const AccessTaker *takers, Pattern *pattern, const Region *region,
                     int64_t offset) {
    const Op *op = warp->now.op;
    Access access = {region, pattern, offset, false, false};
    if (op->series.followers) {
        uint64_t base = region->address + offset;
        access.leads = fits(region, pattern, base + op->series.low, op->size) &&
                       fits(region, pattern, base + op->series.high, op->size) &&
                       all_accept_series(warp, &access);
        pattern->cleared = access.leads ? region->bytes + offset - op->offset : NULL;
    }
    NOTIFY_TAKERS(takers, warp, &access);
}

/* False if the lanes must be looked at one by one. */
INLINE bool try_at_once(Warp *warp, const Op *op, char *registers, Lanes lanes, AccessForm form,
                        bool is_narrow) {
    Worker *worker = warp->worker;
    Pattern *pattern = &worker->patterns[op->pattern];
    const Region *region = &pattern->region;
    uint32_t size = form == FORM_ANY ? op->size : form == FORM_LOAD_BYTE ? 1 : 4;
    if (is_narrow)
        pattern->cleared = NULL;
    if (!op->repeats_address || pattern->sweep != worker->sweep || pattern->lanes != lanes) {
        pattern->sweep = 0;
        const void *addresses = registers + op->operands.source[0];
        if (is_narrow)
            match_narrow(pattern, op, addresses, lanes);
        else if (!match_wide(pattern, op, addresses, lanes))
            return false;
        pattern->sweep = worker->sweep;
    }
    uint64_t base = pattern->first + op->offset;
    const AccessTaker *takers = worker->subscribers.of_accesses[false];
    if (is_narrow || base >> WINDOW_SHIFT == WINDOW_SHARED) {
        base = is_narrow ? (uint32_t)base : base & ~WINDOW(WINDOW_SHARED);
        uint64_t array = (base >> SHARED_SHIFT) - 1;
        region = &warp->block->arrays[array < warp->block->array_count ? array : 0];
        takers = worker->subscribers.of_accesses[true];
    }
    if (!fits(region, pattern, base, size))
        return false;
    const Access access = {region, pattern, (int64_t)(base - region->address), false, false};
    if (takers->call || (is_narrow && op->series.followers))
        announce(warp, takers, pattern, region, access.offset);
    bool is_moved = form == FORM_ANY          ? load_vector(warp, op, registers, &access)
                    : form == FORM_STORE_WORD ? store_row(warp, op, registers, &access)
                                              : load_lone(warp, op, registers, &access, size);
    if (!is_moved)
        move_data(warp, &(Access){region, pattern, access.offset, false, false});
    return true;
}

INLINE void execute(Warp *warp, const Op *op, char *registers, Lanes lanes, AccessForm form,
                    bool is_narrow) {
    bool is_any = form == FORM_ANY;
    if (is_any && op->kind == OP_USE && !warp->worker->subscribers.accessed)
        return;
    if (form == FORM_STORE_WORD || (is_any && (op->kind == OP_STORE || op->kind == OP_ATOMIC)))
        warp->block->surcharge += __builtin_popcount(lanes);
    if ((is_any && op->space == SPACE_LOCAL) ||
        !try_at_once(warp, op, registers, lanes, form, is_narrow))
        access_lane_by_lane(warp, lanes);
    if (is_any && op->ordering.is_strong && op->kind != OP_STORE && (op->used_elements & 1))
        warp_note_poll(warp, lanes);
}

#define ACCESS_HANDLER(name, form, is_narrow)                                                      \
    VECTORISED static void name(Warp *warp, const Op *op, char *registers, Lanes lanes) {          \
        execute(warp, op, registers, lanes, form, is_narrow);                                      \
    }

ACCESS_HANDLER(access_any, FORM_ANY, op->narrow_address)
ACCESS_HANDLER(load_shared_word, FORM_LOAD_WORD, true)
ACCESS_HANDLER(load_any_word, FORM_LOAD_WORD, false)
ACCESS_HANDLER(load_any_byte, FORM_LOAD_BYTE, false)
ACCESS_HANDLER(store_shared_word, FORM_STORE_WORD, true)
ACCESS_HANDLER(store_any_word, FORM_STORE_WORD, false)

AccessHandler *access_choose(const Op *op) {
    if (op->ordering.is_strong || op->space == SPACE_LOCAL || op->element_count != 1)
        return access_any;
    if (op->kind == OP_STORE && op->size == 4)
        return op->narrow_address ? store_shared_word : store_any_word;
    if (op->kind == OP_LOAD && op->size == 4)
        return op->narrow_address ? load_shared_word : load_any_word;
    bool is_byte = op->kind == OP_LOAD && op->size == 1 && !op->is_signed && !op->narrow_address;
    return is_byte ? load_any_byte : access_any;
}

void access_execute(Warp *warp, Lanes lanes) {
    access_any(warp, warp->now.op, warp->now.frame->registers, lanes);
}

void access_parameter(const Run *run, Frame *frame, const Op *op, Lanes lanes) {
    frame_fill(frame, op->out[0], value_load(run->arguments + op->offset, op), lanes);
}
