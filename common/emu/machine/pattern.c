/* Works out the reach and the shape of where an access's lanes point. */
#include "machine/internal.h"

/* Of eight 64-bit values, in two vectors. */
#define LOW_HALVES(a, b) PICK(a, b, 0, 2, 4, 6, 8, 10, 12, 14)
#define HIGH_HALVES(a, b) PICK(a, b, 1, 3, 5, 7, 9, 11, 13, 15)

INLINE Shape shape_of(const Pattern *pattern, uint32_t size) {
    const int32_t *delta = pattern->delta;
    if (!pattern->bits)
        return SHAPE_UNIFORM;
    if (pattern->is_in_step && pattern->lanes == ALL_LANES)
        return SHAPE_LINEAR;
    if (delta[1] != 0 && delta[1] != (int32_t)size)
        return SHAPE_SCATTERED;
    Eight steps = (Eight){0, 1, 2, 3, 4, 5, 6, 7} * (uint32_t)delta[1], differs = {0};
    for (size_t i = 0; i < EIGHTS; i++)
        differs |= (((const Eight *)delta)[i] - (uint32_t)delta[8 * i]) ^ steps;
    return ANY_BIT(differs) ? SHAPE_SCATTERED : delta[1] ? SHAPE_ROWS : SHAPE_BROADCASTS;
}

INLINE bool is_in_step(const Pattern *pattern, uint32_t size) {
    uint32_t first = pattern->lanes ? __builtin_ctz(pattern->lanes) : 0;
    Eight linear = ((Eight){0, 1, 2, 3, 4, 5, 6, 7} - first) * size, differs = {0};
    for (size_t i = 0; i < EIGHTS; i++, linear += 8 * size)
        differs |=
            (((const Eight *)pattern->delta)[i] ^ linear) & ((const Eight *)pattern->keep)[i];
    return !ANY_BIT(differs);
}

INLINE void choose_lanes(Pattern *pattern, Lanes lanes) {
    for (size_t i = 0; i < EIGHTS && pattern->lanes != lanes; i++)
        ((Eight *)pattern->keep)[i] = EIGHT_MASK(lanes, i);
    pattern->lanes = lanes;
}

/* Once `delta` is new. */
INLINE void measure(Pattern *pattern, uint32_t size) {
    int32_t low = 0;
    int32_t high = 0;
    uint32_t bits = 0;
    FOR_LANES (lane) {
        int32_t distance = pattern->delta[lane];
        low = distance < low ? distance : low;
        high = distance > high ? distance : high;
        bits |= distance;
    }
    pattern->low = low;
    pattern->high = high;
    pattern->span = (int64_t)high - low + size;
    pattern->bits = bits;
    pattern->is_in_step = !low && pattern->span <= WARP_SIZE * size && is_in_step(pattern, size);
    pattern->shape = shape_of(pattern, size);
    pattern->is_widened = false;
    pattern->generation++;
}

VECTORISED static void build(Pattern *pattern, const uint32_t *values, uint32_t first, Lanes lanes,
                             uint32_t size) {
    choose_lanes(pattern, lanes);
    for (size_t i = 0; i < EIGHTS; i++)
        ((Eight *)pattern->delta)[i] =
            (((const Eight *)values)[i] - first) & ((Eight *)pattern->keep)[i];
    measure(pattern, size);
}

void pattern_build(Pattern *pattern, const int32_t delta[WARP_SIZE], Lanes lanes, uint32_t size) {
    build(pattern, (const uint32_t *)delta, 0, lanes, size);
}

void pattern_of_narrow(Pattern *pattern, const uint32_t *addresses, Lanes lanes, uint32_t size) {
    build(pattern, addresses, addresses[__builtin_ctz(lanes)], lanes, size);
}

VECTORISED static bool build_wide(Pattern *pattern, const uint64_t *addresses, Lanes lanes,
                                  uint32_t size) {
    uint64_t first = addresses[__builtin_ctz(lanes)];
    bool has_same_lanes = pattern->lanes == lanes;
    choose_lanes(pattern, lanes);
    Eight differs = {0}, too_far = {0};
    for (size_t i = 0; i < EIGHTS; i++) {
        Eight a = (Eight)(((const Four *)addresses)[2 * i] - first);
        Eight b = (Eight)(((const Four *)addresses)[2 * i + 1] - first);
        Eight keep = ((Eight *)pattern->keep)[i], delta = LOW_HALVES(a, b) & keep;
        too_far |= (HIGH_HALVES(a, b) & keep) + (delta >> 31);
        differs |= delta ^ ((Eight *)pattern->delta)[i];
        ((Eight *)pattern->delta)[i] = delta;
    }
    if (!has_same_lanes || ANY_BIT(differs)) {
        measure(pattern, size);
    } else {
        FOR_LANES (lane) {
            pattern->wide_delta[lane] = pattern->delta[lane];
            pattern->wide_keep[lane] = pattern->keep[lane];
        }
        pattern->is_widened = true;
    }
    return !ANY_BIT(too_far);
}

bool pattern_of_wide(Pattern *pattern, const uint64_t *addresses, Lanes lanes, uint32_t size) {
    return build_wide(pattern, addresses, lanes, size);
}
