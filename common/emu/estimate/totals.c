/* Turns what was seen of the blocks that ran into the work of the whole launch. */
#include <math.h>

#include "estimate/follower.h"

#define EACH_CELL(work, line, cause)                                                               \
    for (LineWork *line = (work)->lines; (line) < (work)->lines + (work)->kernel->sites.count;     \
         (line)++)                                                                                 \
        for (Cause cause = 0; (cause) < CAUSE_COUNT; (cause)++)

static void add_basic_block(Follower *self, const BasicBlock *block, const Flow *flow) {
    double idle = 1 - flow->lanes / flow->width;
    for (const Step *step = block->first; step <= block->last; step++) {
        LineWork *line = &self->work.lines[step->site ? step->site : flow->caller_site];
        const Cost *cost = &step->cost;
        double issue = flow->runs * cost->instructions / SCHEDULERS;
        double busy = flow->runs * cost->cycles;
        double wasted = cost->unit < (Unit)PIPES ? idle : 0;
        line->cycles[cost->cause][UNIT_ISSUE] += issue * (1 - idle);
        line->cycles[CAUSE_DIVERGENCE][UNIT_ISSUE] += issue * idle;
        line->cycles[cost->cause][cost->unit] += busy * (1 - wasted);
        line->cycles[CAUSE_DIVERGENCE][cost->unit] += busy * wasted;
        self->work.flops += step->op->flops * flow->lanes;
        if (block->spills > 0) {
            double spills = flow->runs * cost->instructions * block->spills /
                            (SCHEDULERS * block->demand[UNIT_ISSUE] - block->spills);
            line->cycles[CAUSE_SPILLS][UNIT_ISSUE] += spills / SCHEDULERS;
            traffic_spills(self, spills, line->cycles[CAUSE_SPILLS]);
        }
    }
}

static void scale_unit(Work *work, Unit unit, double factor) {
    EACH_CELL(work, line, cause)
    line->cycles[cause][unit] *= factor;
}

static double unit_total(const Work *work, Unit unit, Cause only) {
    double total = 0;
    EACH_CELL(work, line, cause)
    total += only == CAUSE_COUNT || only == cause ? line->cycles[cause][unit] : 0;
    return total;
}

/* The link carries both ways at once. traffic.c keeps the two apart by their causes. */
static void settle_link(Work *work) {
    double up = unit_total(work, UNIT_LINK, CAUSE_LINK);
    double down = unit_total(work, UNIT_LINK, CAUSE_PAGEABLE);
    double both = (up + down) * fmin(card.mapped_rate / card.duplex_rate, 1);
    double factor = up + down > 0 ? fmax(fmax(up, down), both) / (up + down) : 0;
    for (LineWork *line = work->lines; line < work->lines + work->kernel->sites.count; line++) {
        line->cycles[CAUSE_LINK][UNIT_LINK] += line->cycles[CAUSE_PAGEABLE][UNIT_LINK];
        line->cycles[CAUSE_LINK][UNIT_LINK] *= factor;
        line->cycles[CAUSE_PAGEABLE][UNIT_LINK] = 0;
    }
}

/* A sample meets each byte for the first time, but all the blocks together can do so only once.
 * The blocks of one wave find what each other fetched, and later waves may. */
static double settle_footprints(Follower *self, double factor) {
    double repeats = 0, within_waves = 0;
    double waves = ceil(self->work.blocks / (double)self->seat_count);
    VECTOR_EACH (each, self->caches->listed) {
        Buffer *buffer = *each;
        double granules = ceil((double)buffer->allocation->size / GRANULE_BYTES);
        double bytes = fmin(buffer->first_uses * factor, granules) * GRANULE_BYTES;
        double misses = buffer->first_misses * factor;
        within_waves += fmax(misses - granules * waves, 0);
        repeats += fmax(fmin(misses, granules * waves) - granules, 0);
        self->work.footprint_bytes += bytes;
        self->paged_bytes += buffer->is_on_host && buffer->is_read ? bytes : 0;
        buffer->is_on_host = false;
        caches_note_use(self->caches, buffer, bytes);
    }
    VECTOR_EACH (buffer, self->caches->listed)
        (*buffer)->used_at =
            self->caches->traffic - self->work.footprint_bytes + (*buffer)->used_bytes;
    return within_waves +
           repeats * fmin(card.l2_kept_bytes / fmax(self->work.footprint_bytes, 1), 1);
}

/* A sector that was only partly written must be read, even if it stays in L2. A lone one that
 * leaves costs more. */
static double filling_seconds(const Follower *self, double leaving) {
    double lone_leaving =
        fmax(1 / card.memory_scattered_writes - GRANULE_BYTES / card.memory_write_rate, 0);
    double lone = leaving * lone_leaving + (1 - leaving) / card.memory_scattered_reads;
    double seconds = 0;
    VECTOR_EACH (each, self->caches->listed) {
        const Buffer *buffer = *each;
        if (buffer->stored_bytes < 0.75 * SECTOR_BYTES * buffer->dirtied)
            seconds += buffer->lone_dirtied * lone + (buffer->dirtied - buffer->lone_dirtied) *
                                                         SECTOR_BYTES / card.memory_read_rate;
    }
    return seconds;
}

static void settle_memory(Follower *self, double factor) {
    Work *work = &self->work;
    double spared = settle_footprints(self, factor) * GRANULE_BYTES;
    double read = self->fetched * factor * GRANULE_BYTES - spared;
    double dirty = self->written_back * factor * GRANULE_BYTES;
    /* What is written last is still in L2 when the kernel ends. */
    double kept = dirty > 0 ? fmin(dirty, card.l2_kept_bytes * dirty / (read + dirty)) : 0;
    double written = dirty - kept;
    double fills = dirty > 0 ? filling_seconds(self, written / dirty) * factor : 0;
    double turning =
        2 / card.memory_copy_rate - 1 / card.memory_read_rate - 1 / card.memory_write_rate;
    double change = fmin(read, written) * fmax(turning, 0) + fills -
                    spared / card.memory_read_rate - kept / card.memory_write_rate;
    double cycles = unit_total(work, UNIT_MEMORY, CAUSE_COUNT);
    scale_unit(work, UNIT_MEMORY, cycles > 0 ? fmax(1 + change * card.hertz / cycles, 0) : 0);
    work->memory_bytes = read + written;
}

/* A line that only one stretch of the sample used is those blocks' own. */
static void settle_atomics(Follower *self, double factor) {
    bool has_stretches = self->caches->epoch != self->first_epoch;
    HotLine hottest = {0};
    VECTOR_EACH (line, self->hot) {
        double cycles = line->cycles * (line->is_shared_widely || !has_stretches ? factor : 1);
        if (cycles > hottest.cycles)
            hottest = (HotLine){.cycles = cycles, .site = line->site};
    }
    self->work.lines[hottest.site].cycles[CAUSE_CONTENTION][UNIT_HOTTEST_LINE] = hottest.cycles;
}

void totals_settle(Follower *self) {
    Work *work = &self->work;
    for (uint32_t id = 0; id < work->kernel->op_count; id++)
        if (self->flows[id].runs > 0) {
            add_basic_block(self, &self->plan->blocks[id], &self->flows[id]);
            work->code_instructions += SCHEDULERS * self->plan->blocks[id].demand[UNIT_ISSUE];
        }
    double factor = work->blocks / fmax((double)self->blocks_run, 1);
    for (Unit unit = 0; unit < UNITS; unit++)
        scale_unit(work, unit, factor);
    work->block_cycles *= factor;
    work->flops *= factor;
    work->loaded_bytes *= factor;
    settle_link(work);
    settle_memory(self, factor);
    settle_atomics(self, factor);
}
