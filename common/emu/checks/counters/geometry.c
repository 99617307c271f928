/* What a pattern of lanes means for the memory system: sectors and bank conflicts. */
#include "checks/counters/geometry.h"

enum { SECTOR_BITS = 5, BANKS = 32 };

/* The lanes that are the first to hold their value. Each eight are compared with every rotation of
 * those before them. An idle lane gets a value that no other has. */
VECTORISED static Lanes distinct(const int32_t values[WARP_SIZE], Lanes lanes) {
    enum { UNUSED = 1 << 30 }; /* values are offsets in words or sectors, so smaller */
    const Eight places = {0, 1, 2, 3, 4, 5, 6, 7};
    Eight eights[EIGHTS], repeats[EIGHTS] = {0}, firsts = {0};
    for (unsigned i = 0; i < EIGHTS; i++) {
        Eight own = places + (UNUSED + 8 * i);
        eights[i] = own ^ ((own ^ ((const Eight *)values)[i]) & EIGHT_MASK(lanes, i));
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < EIGHTS; i++) {
        Eight turned = eights[i];
#pragma GCC unroll 8
        for (unsigned turns = 0; turns < 8; turns++) {
            if (turns)
                repeats[i] |= (Eight)(eights[i] == turned) & (Eight)(places >= turns);
            for (unsigned later = i + 1; later < EIGHTS; later++)
                repeats[later] |= (Eight)(eights[later] == turned);
            turned = PICK(turned, turned, 7, 0, 1, 2, 3, 4, 5, 6);
        }
        firsts |= ~repeats[i] & EIGHT_BITS(i);
    }
    Four halves = (Four)firsts;
    uint64_t both = halves[0] | halves[1] | halves[2] | halves[3];
    return lanes & (both | both >> 32);
}

/* For lanes within 32 sectors of each other. An idle one points where the first does. */
INLINE uint32_t near_sectors(const Pattern *pattern, int32_t from_start) {
    uint32_t touched = 0;
    FOR_LANES (lane)
        touched |= 1U << ((pattern->delta[lane] + from_start) >> SECTOR_BITS);
    return __builtin_popcount(touched);
}

VECTORISED static uint32_t sectors_of(const Pattern *pattern, uint64_t address) {
    int32_t skew = (int32_t)(address % (1 << SECTOR_BITS));
    int64_t start = ((int64_t)pattern->low + skew) & -(1 << SECTOR_BITS);
    if ((int64_t)pattern->high + skew - start < WARP_SIZE << SECTOR_BITS)
        return near_sectors(pattern, (int32_t)(skew - start));
    int32_t sectors[WARP_SIZE];
    FOR_LANES (lane)
        sectors[lane] = (pattern->delta[lane] + skew) >> SECTOR_BITS;
    return __builtin_popcount(distinct(sectors, pattern->lanes));
}

uint32_t geometry_sectors(const Pattern *pattern, uint64_t address) {
    return sectors_of(pattern, address);
}

/* True if each lane has the address of the lane `step` away, wherever both are active. */
static bool pairs_agree(const Pattern *pattern, unsigned step) {
    FOR_EACH_LANE (lane, pattern->lanes)
        if ((pattern->lanes >> (lane ^ step) & 1) &&
            pattern->delta[lane] != pattern->delta[lane ^ step])
            return false;
    return true;
}

/* The banks serve 128 bytes a pass, so wide accesses go half or a quarter of a warp at a time, or
 * twice that if a load's neighbouring lanes share addresses. Within such a group, each further
 * word wanted from one bank takes another pass, and that is a conflict. */
uint32_t geometry_conflicts(const Pattern *pattern, uint64_t address, uint32_t size,
                            bool is_store) {
    if ((int64_t)pattern->high - pattern->low <= 4 * (BANKS - 1))
        return 0; /* no two words are in one bank */
    unsigned group = size <= 4 ? WARP_SIZE : 4 * BANKS / size;
    if (size > 4 && !is_store && (pairs_agree(pattern, 1) || pairs_agree(pattern, 2)))
        group *= 2;
    int32_t words[WARP_SIZE];
    FOR_LANES (lane)
        words[lane] = (pattern->delta[lane] + (int32_t)(address % 4)) >> 2;
    uint32_t conflicts = 0;
    for (unsigned first = 0; first < WARP_SIZE; first += group) {
        uint8_t wanted[BANKS] = {0};
        uint8_t passes = 1;
        Lanes lanes = pattern->lanes & (ALL_LANES >> (WARP_SIZE - group)) << first;
        FOR_EACH_LANE (lane, distinct(words, lanes)) {
            uint8_t depth = ++wanted[words[lane] & (BANKS - 1)];
            passes = depth > passes ? depth : passes;
        }
        conflicts += passes - 1;
    }
    return conflicts;
}
