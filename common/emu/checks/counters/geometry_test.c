#include <criterion/criterion.h>

#include "checks/counters/geometry.h"
#include "machine/internal.h"

static Pattern strided(int32_t stride, uint32_t size) {
    Pattern pattern = {0};
    int32_t delta[WARP_SIZE];
    FOR_LANES (lane)
        delta[lane] = stride * (int32_t)lane;
    pattern_build(&pattern, delta, ALL_LANES, size);
    return pattern;
}

Test(geometry, a_stride_conflicts_by_its_common_factor_with_the_banks) {
    for (int32_t words = 1; words <= 66; words++) {
        Pattern pattern = strided(4 * words, 4);
        int32_t factor = words & -words;
        cr_assert_eq(geometry_conflicts(&pattern, 0, 4, false),
                     (uint32_t)(factor > 32 ? 31 : factor - 1));
    }
}

Test(geometry, each_sector_that_is_touched_counts_once) {
    static const uint32_t ranges[] = {64, 1024, 4096};
    unsigned seed = 2;
    for (int round = 0; round < 900; round++) {
        uint32_t size = 1U << rand_r(&seed) % 5;
        Lanes lanes = round % 2 ? (Lanes)rand_r(&seed) | 1 : ALL_LANES;
        int32_t places[WARP_SIZE];
        int32_t delta[WARP_SIZE];
        FOR_LANES (lane) {
            places[lane] = (int32_t)(rand_r(&seed) % (ranges[round % 3] / size) * size);
            delta[lane] = places[lane] - places[0];
        }
        bool is_touched[4096 / 32] = {0};
        uint32_t sectors = 0;
        FOR_EACH_LANE (lane, lanes) {
            sectors += !is_touched[places[lane] / 32];
            is_touched[places[lane] / 32] = true;
        }
        Pattern pattern = {0};
        pattern_build(&pattern, delta, lanes, size);
        cr_assert_eq(geometry_sectors(&pattern, places[0]), sectors);
    }
}
