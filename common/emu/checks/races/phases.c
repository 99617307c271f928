/* Keeps, for each stretch of each shared array, whom its writes precede and who has read it. */
#include "checks/races/phases.h"

enum { STRETCH_BYTES = 128 };

typedef struct {
    uint32_t interval; /* in which the rest holds */
    uint32_t readers;  /* a bit for each warp */
    Seen written_for;  /* its writes come before a thread that has seen this, unless that is none */
    uint16_t read_at[MAX_WARPS];
} Stretch;

/* A warp's reads up to `released_at` come before a thread that has seen `released_for`. */
typedef struct {
    uint32_t interval;
    Lanes lanes;
    uint32_t released_at;
    Seen released_for;
} Reader;

typedef struct Phases {
    Reader readers[MAX_WARPS];
    Stretch stretches[];
} Phases;

Phases *phases_new(const Speculation *speculation, const Block *block) {
    if (!speculation->facts->has_mbarriers || speculation->weighs_races ||
        speculation->records_all_reads)
        return NULL;
    size_t count = speculation->run->shared_bytes / STRETCH_BYTES + block->array_count;
    return must_allocate(1, sizeof(Phases) + count * sizeof(Stretch));
}

static bool includes(Seen seen, Seen part) {
    return part.latest && part.latest <= seen.latest && !(part.channels & ~seen.channels);
}

/* No two arrays share one. */
static Stretch *stretch_at(RaceBlock *block, const Warp *warp, const SharedArray *array,
                           size_t number) {
    size_t first =
        array->offset / STRETCH_BYTES + (array - warp->worker->run->kernel->shared.items);
    Stretch *stretch = &block->phases->stretches[first + number];
    if (stretch->interval != block->interval)
        *stretch = (Stretch){.interval = block->interval};
    return stretch;
}

static ByteRange reach_of(const Warp *warp, const Access *access, bool leads) {
    Series series = leads ? warp->now.op->series : (Series){0};
    size_t begin = access->offset + access->pattern->low;
    return (ByteRange){begin + series.low, begin + access->pattern->span + series.high};
}

static bool writes_precede(const RaceBlock *block, const Warp *warp, const Region *region,
                           size_t number, Seen seen) {
    size_t begin = number * STRETCH_BYTES, start = region->array->offset;
    size_t end = begin + STRETCH_BYTES < region->size ? begin + STRETCH_BYTES : region->size;
    for (size_t word = (start + begin) / 4; 4 * word < start + end; word++) {
        if (block->tags[word] / 2 != block->interval)
            continue;
        bool has_cell = block->tags[word] % 2;
        const Record *records = has_cell ? block->cells[word].records : &block->firsts[word];
        for (unsigned i = 0; i < (has_cell ? CELL_RECORDS : 1); i++)
            if (writes(records[i]) &&
                signals_cover(&block->clocks, warp, seen, records[i]) != ORDER_FIRM)
                return false;
    }
    return true;
}

bool phases_admit(RaceBlock *block, const Warp *warp, const Access *access, bool leads) {
    const Op *op = warp->now.op;
    Lanes lanes = access->pattern->lanes;
    if (!block->phases || op->kind != OP_LOAD || op->ordering.is_strong ||
        !block->clocks.has_seen || !clocks_have_seen_alike(&block->clocks, warp, lanes))
        return false;
    Seen seen = block->clocks.threads[thread_of(warp, __builtin_ctz(lanes))].seen;
    ByteRange reach = reach_of(warp, access, leads);
    for (size_t i = reach.begin / STRETCH_BYTES; i * STRETCH_BYTES < reach.end; i++) {
        Stretch *stretch = stretch_at(block, warp, access->region->array, i);
        if (includes(seen, stretch->written_for))
            continue;
        if (!seen.latest || !writes_precede(block, warp, access->region, i, seen))
            return false;
        stretch->written_for = seen;
    }
    return true;
}

void phases_read(RaceBlock *block, const Warp *warp, const Access *access) {
    WarpClock *clock = &block->clocks.warps[warp->index];
    Reader *reader = &block->phases->readers[warp->index];
    clock->has_records = true;
    if (reader->interval != block->interval)
        *reader = (Reader){.interval = block->interval};
    if (access->pattern->lanes & ~reader->lanes)
        reader->released_at = 0;
    reader->lanes |= access->pattern->lanes;
    ByteRange reach = reach_of(warp, access, access->leads);
    for (size_t i = reach.begin / STRETCH_BYTES; i * STRETCH_BYTES < reach.end; i++) {
        Stretch *stretch = stretch_at(block, warp, access->region->array, i);
        stretch->readers |= 1U << warp->index;
        stretch->read_at[warp->index] = clock->time;
    }
}

static bool reads_precede(RaceBlock *block, const Warp *warp, Seen seen, uint32_t reading_warp,
                          uint32_t time) {
    Reader *reader = &block->phases->readers[reading_warp];
    if (time <= reader->released_at && includes(seen, reader->released_for))
        return true;
    FOR_EACH_LANE (lane, reader->lanes) {
        Record read = {.kind = TOUCH_READ,
                       .time = time,
                       .thread = reading_warp * WARP_SIZE + lane,
                       .block = warp->block->number};
        if (signals_cover(&block->clocks, warp, seen, read) != ORDER_FIRM)
            return false;
    }
    reader->released_at = time;
    reader->released_for = seen;
    return true;
}

void phases_write(RaceBlock *block, const Warp *warp, const Touch *touch) {
    if (warp->now.op->ordering.is_mbarrier && warp->now.op->kind == OP_ATOMIC)
        return; /* nothing else reads its word */
    bool are_alike = clocks_have_seen_alike(&block->clocks, warp, touch->lanes);
    const Stretch *done = NULL;
    FOR_EACH_LANE (lane, touch->lanes) {
        Stretch *stretch = stretch_at(block, warp, touch->region->array,
                                      (touch->offset + touch->delta[lane]) / STRETCH_BYTES);
        stretch->written_for = (Seen){0};
        FOR_EACH_LANE (other, stretch == done ? 0 : stretch->readers) {
            Seen seen = block->clocks.threads[thread_of(warp, lane)].seen;
            if (!reads_precede(block, warp, seen, other, stretch->read_at[other])) {
                block->races->speculation->records_all_reads = true;
                speculation_fail(block->races->speculation, false);
                return;
            }
        }
        done = are_alike ? stretch : NULL;
    }
}
