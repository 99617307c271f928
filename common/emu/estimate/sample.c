/* The grid is cut into equal parts. The first runs until its share of the budget is spent, and the
 * others run as many blocks, so that cheap and costly parts weigh the same. */
#include "estimate/sample.h"

#include <math.h>

/* A later part may overspend this many times. */
enum { PARTS = 8, OVERDRAFT = 3 };

/* Every beginning of this order is spread evenly, since the budget may not last to its end. */
static const unsigned spread[PARTS] = {0, 6, 3, 5, 2, 7, 1, 4};

static uint64_t part_start(const Sample *sample, uint64_t blocks, unsigned part) {
    return (uint64_t)((unsigned __int128)blocks * part / sample->part_count);
}

/* Where in its part a stretch begins. Parts of a round size would all begin at the same place in
 * a row of the grid, and in a triangle of work those blocks are the cheapest. So the stretches are
 * spread along the row, the first in its middle. With no rows, any period is avoided. */
static uint64_t offset_of(const Sample *sample, uint64_t start, uint64_t size) {
    static const unsigned sixteenths[PARTS] = {7, 9, 3, 13, 5, 11, 1, 15};
    const Launch *launch = sample->follower->launch;
    uint64_t row = launch->grid.x;
    if (sample->is_whole || sample->part_count < PARTS)
        return 0;
    if (row <= size && dim3_product(launch_cluster(launch)) == 1)
        return (row * sixteenths[sample->turn] / 16 + row - start % row) % row;
    double golden = sample->turn * 0.6180339887;
    return (uint64_t)((golden - floor(golden)) * (double)(size - fmin(sample->length, size)));
}

static uint64_t next_block(void *context) {
    Sample *sample = context;
    const Launch *launch = sample->follower->launch;
    uint64_t together = dim3_product(launch_cluster(launch)); /* a cluster counts as one block */
    uint64_t blocks = dim3_product(launch->grid) / together;
    uint64_t effort = sample->follower->effort, share = sample->budget / sample->part_count;
    sample->part_count = blocks < sample->part_count ? blocks : sample->part_count;
    while (sample->turn < sample->part_count) {
        bool is_in_order = sample->is_whole || sample->part_count < PARTS;
        unsigned part = is_in_order ? sample->turn : spread[sample->turn];
        uint64_t start = part_start(sample, blocks, part);
        uint64_t size = part_start(sample, blocks, part + 1) - start;
        bool is_over = sample->taken == size;
        bool is_spent = effort - sample->effort_before > share * (sample->turn ? OVERDRAFT : 1);
        if (!is_over && !is_spent && (sample->taken < sample->length || !sample->length))
            return (start + (offset_of(sample, start, size) + sample->taken++) % size) * together;
        if (sample->turn == 0) {
            sample->is_whole = is_over;
            sample->length = is_over ? 0 : sample->taken;
        }
        sample->turn = effort > 2 * sample->budget ? sample->part_count : sample->turn + 1;
        sample->taken = 0;
        sample->effort_before = effort;
    }
    return blocks * together;
}

void sample_launch(Sample *sample, Launch *launch, const Follower *follower, uint64_t budget) {
    /* Blocks that wait for others mostly wait for earlier ones, so those must all have run. */
    *sample = (Sample){follower, budget, .part_count = launch->kernel->communicates ? 1 : PARTS};
    if (!launch->grid_workspace)
        launch->blocks = (BlockChoice){next_block, sample};
}
