/* Each word remembers a few accesses. Forgetting one can hide a race, but never invent one. */
#include "checks/races/records.h"

#include <sched.h>
#include <string.h>

#include "checks/races/phases.h"

#define RECORD_ONE(field) ((Record){.field = 1}.bits)
#define RECORD_NEXT_LANE RECORD_ONE(thread)
#define RECORD_WHO ((Record){.thread = 1023, .block = RECORD_BLOCKS - 1}.bits)
#define RECORD_WARP ((Record){.thread = 1024 - WARP_SIZE, .block = RECORD_BLOCKS - 1}.bits)
#define RECORD_KIND ((Record){.kind = 7}.bits)
#define RECORD_BYTES ((Record){.bytes = 15}.bits)

static bool is_plain_write(Record record) {
    return record.kind == TOUCH_WRITE || record.kind == TOUCH_REWRITE;
}

static bool is_strong(Record record, bool same_block) {
    return record.kind != TOUCH_READ && !is_plain_write(record) &&
           (same_block || record.kind != TOUCH_BLOCK_ATOMIC);
}

static bool conflicts(Record a, Record b) {
    bool same_block = a.block == b.block;
    return (writes(a) || writes(b)) && !(is_strong(a, same_block) && is_strong(b, same_block)) &&
           a.kind != TOUCH_SWAP && b.kind != TOUCH_SWAP;
}

/* What a lane stores at one byte of the visited word. */
static uint8_t stored_byte(const Visit *visit, unsigned lane, unsigned byte) {
    const Op *store = visit->touch->store;
    const Frame *frame = visit->warp->now.frame;
    size_t within = visit->offset + byte - visit->touch->offset - visit->touch->delta[visit->lane];
    Register value = store->in[1 + within / store->element_size];
    return frame_read(frame, value, lane) >> 8 * (within % store->element_size);
}

/* Many threads may set one flag: whichever is last, the result is the same. */
static bool stores_same_value(const Visit *visit, Record earlier) {
    const Touch *touch = visit->touch;
    if (!touch->store || !writes(earlier))
        return touch->is_echo && writes(earlier);
    unsigned other = earlier.thread % WARP_SIZE;
    bool is_same_store = earlier.block == visit->record.block &&
                         earlier.thread / WARP_SIZE == visit->warp->index && other < visit->lane &&
                         (touch->lanes >> other & 1) &&
                         touch->delta[other] == touch->delta[visit->lane];
    for (unsigned byte = 0; byte < touch->size && byte < 4; byte++) {
        uint8_t theirs = is_same_store ? stored_byte(visit, other, byte)
                                       : touch->region->bytes[visit->offset + byte];
        bool overlaps = earlier.bytes >> (visit->offset + byte) % 4 & 1;
        if (overlaps && stored_byte(visit, visit->lane, byte) != theirs)
            return false;
    }
    return true;
}

/* The data is in this word and the signal was in another, so a fence had to come between them. */
static bool lacks_fence(const Visit *visit, Seen seen, Order order) {
    return order == ORDER_UNFENCED && !signals_came_by(&visit->block->clocks, visit->warp, seen,
                                                       visit->touch->region, visit->offset);
}

/* A shuffle cannot pass a load whose value it needs, so only a read after a write is in doubt. */
static void check_weak_order(const Visit *visit, Record earlier, Order order) {
    const ThreadClock *threads = visit->block->clocks.threads;
    if (writes(earlier) && !writes(visit->record) &&
        (order == ORDER_BY_SHUFFLE ||
         lacks_fence(visit, threads[visit->record.thread].seen, order)))
        race_report_weak(visit, earlier, order);
}

static void check_strong_read(const Visit *visit, Record earlier) {
    const BlockClocks *clocks = &visit->block->clocks;
    Seen before = *visit->touch->before;
    bool is_behind_barrier = earlier.block == visit->record.block && earlier.time < clocks->barrier;
    if (writes(earlier) && !is_behind_barrier &&
        lacks_fence(visit, before, signals_cover(clocks, visit->warp, before, earlier)))
        race_report_weak(visit, earlier, ORDER_UNFENCED);
}

static void check_unordered(const Visit *visit, Record earlier, Order order) {
    Races *races = visit->block->races;
    Speculation *speculation = races->speculation;
    const Op *store = visit->touch->store;
    if (speculation->weighs_races && store && writes(earlier) && earlier.site == visit->record.site)
        races->lines[visit->touch->site].loses_update |= speculation->facts->ops[store->id].updates;
    if (speculation->is_parallel && earlier.block != visit->record.block)
        speculation_fail(speculation, true);
    else if (!stores_same_value(visit, earlier))
        race_report(visit, earlier, order);
}

/* Checks against one earlier record. True if `*kept`, the new one, makes it unnecessary. */
static inline bool supersedes(const Visit *visit, Record earlier, Record *kept) {
    Record later = visit->record;
    bool is_covered = !(earlier.bits & ~later.bits & RECORD_BYTES);
    bool is_own = !((earlier.bits ^ later.bits) & RECORD_WHO);
    if (!is_own && !conflicts(earlier, later)) {
        if (visit->touch->before)
            check_strong_read(visit, earlier);
        return false;
    }
    Order order = is_own ? ORDER_FIRM
                         : happens_before(&visit->block->clocks, visit->warp, visit->lane, earlier);
    if (order >= ORDER_UNFENCED) {
        if (order != ORDER_FIRM)
            check_weak_order(visit, earlier, order);
        return is_covered && (later.kind == TOUCH_WRITE || later.kind == earlier.kind ||
                              (!is_own && !writes(earlier)));
    }
    check_unordered(visit, earlier, order);
    if (!is_covered || !is_plain_write(later) || !is_plain_write(earlier))
        return false;
    /* Had it come first, it would have been the one to change the value. */
    kept->kind = earlier.kind == TOUCH_WRITE ? TOUCH_WRITE : kept->kind;
    return true;
}

/* A full cell gives up the latest record like the new one, so the first and the last are kept. */
static inline unsigned choose_victim(const Cell *cell, Record later) {
    unsigned victim = CELL_RECORDS - 1;
    unsigned best = 0;
    for (unsigned i = 0; i < CELL_RECORDS; i++) {
        Record record = cell->records[i];
        bool is_like = record.kind == later.kind && record.bytes == later.bytes;
        bool is_stale = record.block == later.block && record.time < later.time;
        unsigned score = 4 * is_like + 2 * !writes(record) + is_stale;
        victim = score >= best ? i : victim;
        best = score >= best ? score : best;
    }
    return victim;
}

OUT_OF_LINE void visit_cell(Visit *visit, unsigned lane, int64_t offset, Record later, Cell *cell) {
    visit->lane = lane;
    visit->offset = offset;
    visit->record = later;
    unsigned kept = 0;
    unsigned count = 0;
    for (; count < CELL_RECORDS && cell->records[count].bits; count++) {
        Record earlier = cell->records[count];
        if (!(earlier.bits & visit->record.bits & RECORD_BYTES) ||
            !supersedes(visit, earlier, &later))
            cell->records[kept++] = earlier;
    }
    while (count > kept + 1)
        cell->records[--count].bits = 0;
    cell->records[kept < CELL_RECORDS ? kept : choose_victim(cell, later)] = later;
}

/* True if a word can still do with one record, which is then in `*only`. */
static inline bool absorb(Record *only, Record later) {
    uint64_t differs = only->bits ^ later.bits;
    if (only->bits && differs & (RECORD_WHO | RECORD_BYTES))
        return false;
    if (!only->bits || later.kind == TOUCH_WRITE || !(differs & RECORD_KIND)) {
        *only = later;
        return true;
    }
    return only->kind == TOUCH_WRITE && only->time == later.time;
}

static inline bool forms_crowd(Record record) {
    return !is_plain_write(record) && record.kind != TOUCH_BLOCK_ATOMIC;
}

/* Many threads read one word, or add to it atomically: the first and the latest are kept. So they
 * are where the word was first set by their own warp, before a __syncwarp at the time `synced`. */
INLINE bool join_crowd(Cell *cell, Record later, uint32_t synced) {
    Record *records = cell->records;
    const uint64_t alike = RECORD_KIND | RECORD_BYTES;
    if ((records[0].bits ^ later.bits) & alike &&
        (records[0].kind != TOUCH_WRITE || (records[0].bits ^ later.bits) & RECORD_WARP ||
         records[0].time >= synced))
        return false;
    /* With no branch on how full the cell is, which the host cannot foresee. */
    Four old = *(Four *)records, is_used = (Four)(old != 0), differs = (old ^ later.bits) & is_used;
    if (ANY_BIT(differs & (Four){0, alike, alike, alike}))
        return false;
    Four follows_used = (Four)PICK((Eight)is_used, (Eight)is_used, 0, 1, 0, 1, 2, 3, 4, 5);
    Four takes_later = follows_used & (~is_used | (Four){0, 0, 0, UINT64_MAX});
    Four last = (Four){0} + records[CELL_RECORDS - 1].bits;
    Four takes_last = (Four)(last != 0) & (Four)(((last ^ later.bits) & RECORD_WHO) != 0) &
                      (Four){0, 0, UINT64_MAX, 0};
    *(Four *)records = old ^ ((old ^ later.bits) & takes_later) ^ ((old ^ last) & takes_last);
    return true;
}

static RecordPage *page_at(RaceBlock *block, Shadow *recorded, size_t offset) {
    void **place = &recorded->pages[offset / RECORD_PAGE_BYTES];
    void *page = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (!page) {
        void *fresh =
            memset(scratch_take(block->scratch, sizeof(RecordPage)), 0, sizeof(RecordPage));
        if (__atomic_compare_exchange_n(place, &page, fresh, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return fresh;
    }
    return page;
}

static Cell *cells_of(RaceBlock *block, RecordPage *page) {
    if (!page->cells) {
        page->cells = scratch_take(block->scratch, RECORD_PAGE_WORDS * sizeof(Cell));
        for (size_t i = 0; i < COUNT_OF(page->firsts); i++)
            page->cells[i] = (Cell){{page->firsts[i]}};
    }
    return page->cells;
}

static RecordPage *switch_page(RecordPage *held, RecordPage *wanted, bool needs_lock) {
    if (needs_lock && held)
        atomic_flag_clear_explicit(&held->is_locked, memory_order_release);
    while (needs_lock && wanted &&
           atomic_flag_test_and_set_explicit(&wanted->is_locked, memory_order_acquire))
        sched_yield();
    return wanted;
}

/* The usual access: a row of words in one page, each untouched or touched by its own lane alone. */
VECTORISED static bool absorb_row(Record *restrict only, uint64_t first) {
    Record later = {.bits = first};
    uint64_t must_agree = RECORD_WHO | RECORD_BYTES | (later.kind == TOUCH_WRITE ? 0 : RECORD_KIND);
    uint64_t differs = 0;
    FOR_LANES (lane)
        differs |= only[lane].bits ? only[lane].bits ^ (first + lane * RECORD_NEXT_LANE) : 0;
    if (differs & must_agree)
        return false;
    FOR_LANES (lane)
        only[lane].bits = first + lane * RECORD_NEXT_LANE;
    return true;
}

static bool touch_global_row(const Visit *visit, uint64_t first) {
    const Touch *touch = visit->touch;
    bool needs_lock = visit->block->races->speculation->is_parallel;
    size_t word = touch->offset % RECORD_PAGE_BYTES / 4;
    if (!touch->is_linear || touch->size != 4 || touch->lanes != ALL_LANES ||
        word + WARP_SIZE > RECORD_PAGE_WORDS)
        return false;
    RecordPage *page =
        switch_page(NULL, page_at(visit->block, touch->recorded, touch->offset), needs_lock);
    bool is_done = !page->cells && absorb_row(&page->firsts[word], first + 15);
    switch_page(page, NULL, needs_lock);
    return is_done;
}

VECTORISED static void touch_global(Visit *visit, uint64_t first) {
    if (touch_global_row(visit, first))
        return;
    const Touch *touch = visit->touch;
    bool needs_lock = visit->block->races->speculation->is_parallel;
    uint64_t base = touch->offset;
    uint64_t size = touch->size;
    uint64_t bytes = size < 4 ? (1U << size) - 1 : 15;
    RecordPage *page = NULL;
    uint64_t page_number = UINT64_MAX;
    FOR_EACH_LANE (lane, touch->lanes) {
        uint64_t begin = base + touch->delta[lane];
        Record record = {.bits = first + lane * RECORD_NEXT_LANE + (bytes << begin % 4 & 15)};
        if (!page || begin / RECORD_PAGE_BYTES != page_number) {
            page_number = begin / RECORD_PAGE_BYTES;
            page = switch_page(page, page_at(visit->block, touch->recorded, begin), needs_lock);
        }
        for (uint64_t offset = begin; offset < begin + size; offset += 4) {
            size_t word = offset % RECORD_PAGE_BYTES / 4;
            if (!page->cells && absorb(&page->firsts[word], record))
                continue;
            Cell *cell = &cells_of(visit->block, page)[word];
            if (!forms_crowd(record) || touch->before || !join_crowd(cell, record, 0))
                visit_cell(visit, lane, (int64_t)offset, record, cell);
        }
    }
    switch_page(page, NULL, needs_lock);
}

/* The usual store to a tile: rows of words that nothing has touched since the barrier. */
VECTORISED static bool touch_fresh_rows(uint32_t *restrict tags, Record *restrict firsts,
                                        const int32_t *delta, uint32_t tag, uint64_t record) {
    Eight is_used = {0};
    for (size_t i = 0; i < EIGHTS; i++) {
        is_used |= (Eight)((*(Eight *)&tags[delta[8 * i] / 4] | 1) == (tag | 1));
        if (i && delta[8 * i] < delta[8 * i - 1] + 4)
            return false;
    }
    if (is_used[0] | is_used[1] | is_used[2] | is_used[3] | is_used[4] | is_used[5] | is_used[6] |
        is_used[7])
        return false;
    for (size_t i = 0; i < EIGHTS; i++) {
        *(Eight *)&tags[delta[8 * i] / 4] = (Eight){0} + tag;
        for (size_t lane = 0; lane < 8; lane++)
            firsts[delta[8 * i] / 4 + lane].bits = record + (8 * i + lane) * RECORD_NEXT_LANE;
    }
    return true;
}

/* Whether each word of a row has had just one access since the barrier. */
static bool holds_one_each(const uint32_t *tags, uint32_t tag) {
    uint32_t differs = 0;
    FOR_LANES (lane)
        differs |= tags[lane] ^ tag;
    return !differs;
}

INLINE void touch_shared_lanes(Visit *visit, uint64_t first, uint32_t size) {
    const RaceBlock *block = visit->block;
    const int32_t *delta = visit->touch->delta;
    uint32_t *tags = block->tags, tag = 2 * block->interval;
    Record *firsts = block->firsts;
    Cell *cells = block->cells;
    uint32_t start = visit->touch->region->array->offset, base = start + visit->touch->offset;
    uint64_t bytes = size < 4 ? (1U << size) - 1 : 15;
    bool may_join = forms_crowd((Record){.bits = first});
    uint32_t synced = visit->touch->before ? 0 : block->clocks.warps[visit->warp->index].synced.all;
    FOR_EACH_LANE (lane, visit->touch->lanes) {
        uint32_t begin = base + delta[lane];
        Record record = {.bits = first + lane * RECORD_NEXT_LANE +
                                 (size < 4 ? bytes << begin % 4 : bytes)};
        for (uint32_t i = 0, word = begin / 4; i < (size + 3) / 4; i++, word++) {
            if (tags[word] != tag + 1) {
                if (tags[word] != tag) {
                    firsts[word] = record;
                    tags[word] = tag;
                    continue;
                }
                if (absorb(&firsts[word], record))
                    continue;
                *(Four *)&cells[word] = (Four){firsts[word].bits};
                tags[word] = tag + 1;
            }
            if (!may_join || !join_crowd(&cells[word], record, synced))
                visit_cell(visit, lane, begin + 4 * i - start, record, &cells[word]);
        }
    }
}

VECTORISED static void touch_shared_words(Visit *visit, uint64_t first) {
    touch_shared_lanes(visit, first, 4);
}

VECTORISED static void touch_shared_others(Visit *visit, uint64_t first) {
    touch_shared_lanes(visit, first, visit->touch->size);
}

static void touch_shared(Visit *visit, uint64_t first) {
    const Touch *touch = visit->touch;
    RaceBlock *block = visit->block;
    uint32_t tag = 2 * block->interval;
    uint32_t base = touch->region->array->offset + touch->offset;
    uint32_t size = touch->size;
    uint64_t bytes = size < 4 ? (1U << size) - 1 : 15;
    if (touch->is_linear && size == 4 && touch->lanes == ALL_LANES &&
        holds_one_each(&block->tags[base / 4], tag) &&
        absorb_row(&block->firsts[base / 4], first + bytes))
        return;
    if (touch->is_rows && size == 4 && touch->lanes == ALL_LANES &&
        touch_fresh_rows(&block->tags[base / 4], &block->firsts[base / 4], touch->delta, tag,
                         first + bytes))
        return;
    if (size == 4)
        touch_shared_words(visit, first);
    else
        touch_shared_others(visit, first);
}

void records_touch(RaceBlock *block, Warp *warp, const Touch *touch) {
    WarpClock *clock = &block->clocks.warps[warp->index];
    RaceWarp *own = &block->warps[warp->index];
    if (own->first_touches[touch->site] >> 32 != block->interval)
        own->first_touches[touch->site] = (uint64_t)block->interval << 32 | own->touch_count++;
    clock->has_records = true;
    if (clock->time >= RECORD_TIMES - 1 || warp->block->number >= RECORD_BLOCKS)
        return;
    /* By arithmetic, since gcc fills bit-fields in through memory, which stalls the host. */
    uint64_t first = touch->kind * RECORD_ONE(kind) +
                     (touch->site < RECORD_SITES ? touch->site : 0) * RECORD_ONE(site) +
                     clock->time * RECORD_ONE(time) + thread_of(warp, 0) * RECORD_ONE(thread) +
                     warp->block->number * RECORD_ONE(block);
    Visit visit = {block, warp, touch, .lane = 0};
    if (block->phases && touch->region->array && touch->kind >= TOUCH_WRITE)
        phases_write(block, warp, touch);
    if (touch->recorded)
        touch_global(&visit, first);
    else if (touch->region->array)
        touch_shared(&visit, first);
}
