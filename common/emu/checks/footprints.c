/* From the journal's marks to a launch's footprints. */
#include <string.h>

#include "checks/journal_marks.h"

/* True if one wrote a byte that the other touched. */
VECTORISED static bool merge_page(MarkedPage *restrict into, const MarkedPage *restrict from) {
    uint8_t clashes = 0;
    for (size_t i = 0; i < PAGE_WORDS; i++) {
        uint8_t a = into->marks[i];
        uint8_t b = from->marks[i];
        clashes |= (a >> 4 & (b | b >> 4)) | (b >> 4 & a);
        into->marks[i] = a | b;
    }
    return clashes;
}

static void merge(JournalWorker *first, const Marked *from) {
    Journal *journal = first->journal;
    Marked *into = shadows_find(&first->marked, from->shadow.allocation);
    into->is_assumed_alone = from->is_assumed_alone;
    for (int way = 0; way < 2; way++)
        if (from->sites[way] - 1 < into->sites[way] - 1)
            into->sites[way] = from->sites[way];
    into->has_plain |= from->has_plain;
    into->has_atomics |= from->has_atomics;
    into->has_volatile_stores |= from->has_volatile_stores;
    bool clashes = false;
    for (size_t i = from->first_page; i < from->end_page; i++) {
        MarkedPage *page = into->shadow.pages[i];
        if (from->shadow.pages[i])
            clashes |=
                merge_page(page ? page : journal_page_new(first, into, i), from->shadow.pages[i]);
    }
    if ((clashes && into->has_plain) || marked_mixes_atomics(into))
        journal_note_contended(journal, into);
}

void journal_settle(Journal *journal) {
    for (size_t i = 1; i < journal->workers.count; i++)
        VECTOR_EACH (shadow, journal->workers.items[i]->marked.all)
            merge(journal->workers.items[0], (const Marked *)*shadow);
    VECTOR_EACH (allocation, journal->contended)
        *map_slot(&journal->speculation->contended, (*allocation)->id) = 1;
}

/* One half of each of 16 marks, side by side: a bit for each of 64 bytes. */
static inline uint64_t gather_bits(const uint8_t *marks, bool written) {
    uint64_t halves[2];
    memcpy(halves, marks, sizeof halves);
    for (int i = 0; i < 2; i++) {
        uint64_t bits = halves[i] >> 4 * written & 0x0f0f0f0f0f0f0f0fU;
        bits = (bits | bits >> 4) & 0x00ff00ff00ff00ffU;
        bits = (bits | bits >> 8) & 0x0000ffff0000ffffU;
        halves[i] = (uint32_t)(bits | bits >> 16);
    }
    return halves[0] | halves[1] << 32;
}

VECTORISED static bool is_full(const MarkedPage *page, bool written) {
    uint8_t all = written ? MARKS_WRITTEN : MARKS_READ;
    uint8_t lacking = 0;
    for (size_t i = 0; i < PAGE_WORDS; i++)
        lacking |= all & ~page->marks[i];
    return !lacking;
}

/* The places where ranges begin and end, in turn. */
typedef struct {
    size_t *items;
    size_t count, capacity;
} Edges;
_Static_assert(sizeof(ByteRange) == 2 * sizeof(size_t), "two edges make a range");

static void make_room(Edges *edges, size_t more) {
    if (edges->count + more > edges->capacity) {
        edges->capacity = 2 * (edges->count + more);
        edges->items = must_resize(edges->items, edges->capacity, sizeof(size_t));
    }
}

/* Returns how many of the page's bytes are covered. */
VECTORISED static size_t add_edges(Edges *edges, const MarkedPage *page, bool written,
                                   size_t start) {
    uint64_t changes[PAGE_BYTES / 64], before = edges->count % 2;
    size_t bytes = 0, count = 0;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        uint64_t bits = gather_bits(&page->marks[16 * i], written);
        changes[i] = bits ^ (bits << 1 | before);
        before = bits >> 63;
        bytes += __builtin_popcountll(bits);
        count += __builtin_popcountll(changes[i]);
    }
    make_room(edges, count + 1);
    size_t *next = edges->items + edges->count;
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        for (uint64_t rest = changes[i]; rest; rest &= rest - 1)
            *next++ = start + 64 * i + __builtin_ctzll(rest);
    edges->count += count;
    return bytes;
}

static Coverage coverage_of(const Kernel *kernel, const Marked *marked, bool written) {
    Coverage coverage = {0};
    if (!marked->sites[written])
        return coverage;
    coverage.site = kernel->sites.items[marked->sites[written] - 1];
    Edges edges = {0};
    for (size_t i = marked->first_page; i <= marked->end_page; i++) {
        const MarkedPage *page = i < marked->end_page ? marked->shadow.pages[i] : NULL;
        bool is_open = edges.count % 2;
        if (page && is_open && is_full(page, written))
            coverage.bytes += PAGE_BYTES;
        else if (page)
            coverage.bytes += add_edges(&edges, page, written, i * PAGE_BYTES);
        else if (is_open) /* add_edges left room for this */
            edges.items[edges.count++] = i * PAGE_BYTES;
    }
    coverage.ranges.items = (ByteRange *)edges.items;
    coverage.ranges.count = coverage.ranges.capacity = edges.count / 2;
    return coverage;
}

static int by_allocation(const void *a, const void *b) {
    return ((const Footprint *)a)->allocation->id < ((const Footprint *)b)->allocation->id ? -1 : 1;
}

void journal_collect(const Journal *journal, LaunchResult *result) {
    const Kernel *kernel = journal->speculation->run->kernel;
    VECTOR_EACH (shadow, journal->workers.items[0]->marked.all) {
        const Marked *marked = (const Marked *)*shadow;
        VECTOR_PUSH(result->footprints,
                    (Footprint){marked->shadow.allocation, coverage_of(kernel, marked, false),
                                coverage_of(kernel, marked, true), !marked->has_plain,
                                marked->has_volatile_stores});
    }
    if (result->footprints.count)
        qsort(result->footprints.items, result->footprints.count, sizeof(Footprint), by_allocation);
}
