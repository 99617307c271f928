/* Marks the bytes of one access, by the quickest way for the shape of its lanes. It is all inline,
 * so that each Way gets code of its own; only journal.c includes it. */
#ifndef CHECKS_JOURNAL_SHAPES_H
#define CHECKS_JOURNAL_SHAPES_H

#include <string.h>

#include "checks/journal_marks.h"

enum { PATTERN_VECTORS = 4, SKEWS = 4 };

/* The marks of a pattern whose lanes lie close together, ready to be laid over a page's. They
 * depend on its skew: the place of its first byte within a word. */
typedef struct PatternMarks {
    uint32_t generation;
    uint8_t built;    /* a bit for each skew; none until the pattern has come twice */
    bool has_repeats; /* two lanes touch one byte */
    uint8_t bytes[SKEWS][PATTERN_VECTORS * sizeof(MarkVector)]; /* in both halves of each mark */
} PatternMarks;

/* The halves of a mark that an access sets, and those that it must not find set. */
typedef struct {
    uint8_t sets, clashes;
} Way;

static const Way reading = {MARKS_READ, MARKS_WRITTEN};
static const Way writing = {MARKS_WRITTEN, MARKS_READ | MARKS_WRITTEN};
static const Way updating = {MARKS_READ | MARKS_WRITTEN, 0};
/* `y[i] += x`, as one access: or else each thread's store would clash with its own load. */
static const Way replacing = {MARKS_READ | MARKS_WRITTEN, MARKS_READ | MARKS_WRITTEN};

OUT_OF_LINE MarkedPage *prepare_page(JournalWorker *self, Marked *marked, size_t number,
                                     bool writes) {
    MarkedPage *page = marked->shadow.pages[number];
    page = page ? page : journal_page_new(self, marked, number);
    if (writes && !self->journal->speculation->is_final)
        undo_log_save(&self->journal->undo_log, marked->shadow.allocation, number);
    page->is_saved |= writes;
    return page;
}

/* The mark of the word at `offset`. */
INLINE uint8_t *mark_at(JournalWorker *self, Marked *marked, size_t offset, Way way) {
    MarkedPage *page = marked->shadow.pages[offset / PAGE_BYTES];
    bool writes = way.sets & MARKS_WRITTEN;
    if (__builtin_expect(!page || (writes && !page->is_saved), 0))
        page = prepare_page(self, marked, offset / PAGE_BYTES, writes);
    return &page->marks[offset % PAGE_BYTES / 4];
}

/* In both halves of a mark. An access is aligned to its size. */
INLINE uint8_t bytes_of(size_t offset, uint32_t size) {
    return size < 4 ? ((1U << size) - 1) * 0x11 << offset % 4 : 0xff;
}

/* These return whether they found a clash. */
INLINE uint8_t mark_one(JournalWorker *self, Marked *marked, size_t offset, uint32_t size,
                        Way way) {
    uint8_t *mark = mark_at(self, marked, offset, way);
    uint8_t bytes = bytes_of(offset, size);
    uint8_t found = 0;
    for (uint32_t word = 0; word < (size + 3) / 4; word++) {
        found |= mark[word] & bytes;
        mark[word] |= bytes & way.sets;
    }
    return found & way.clashes;
}

INLINE bool mark_lanes(JournalWorker *self, Marked *marked, const Access *access, uint32_t size,
                       Way way) {
    uint8_t found = 0;
    size_t offset = access->offset;
    const int32_t *delta = access->pattern->delta;
    FOR_EACH_LANE (lane, access->pattern->lanes)
        found |= mark_one(self, marked, offset + delta[lane], size, way);
    return found;
}

VECTORISED static bool all_marks_are(const MarkedPage *page, size_t words, uint8_t wanted) {
    uint8_t differs = 0;
    for (size_t i = 0; i < words; i++)
        differs |= page->marks[i] ^ wanted;
    return !differs;
}

/* A table that lanes look up or count in is soon marked all over, and then needs no more. */
static void find_saturation(Marked *marked, uint8_t marks) {
    size_t words = marked->shadow.allocation->size / 4;
    marked->scattered = 0;
    for (size_t left = words; left;) { /* from the end, which is usually reached last */
        const MarkedPage *page = marked->shadow.pages[(left - 1) / PAGE_WORDS];
        size_t count = (left - 1) % PAGE_WORDS + 1;
        if (!page || !all_marks_are(page, count, marks))
            return;
        left -= count;
    }
    marked->saturated = words && marked->shadow.allocation->size % 4 == 0 ? marks : 0;
}

/* Whole words that lie in one page. */
INLINE bool mark_words(uint8_t *lowest, const Pattern *pattern, Way way) {
    uint8_t found = 0, *marks = lowest - pattern->low / 4;
    const int32_t *delta = pattern->delta;
    EACH_LANE_DO(lane, pattern->lanes, {
        uint8_t *mark = marks + (delta[lane] >> 2);
        found |= *mark;
        *mark |= way.sets;
    });
    return found & way.clashes;
}

OUT_OF_LINE bool mark_scattered(JournalWorker *self, Marked *marked, const Access *access,
                                uint32_t size, Way way) {
    enum { BYTES_A_VISIT = 1024 }; /* that can be looked over in the time of one such access */
    if (!(way.sets & way.clashes) &&
        ++marked->scattered * BYTES_A_VISIT > marked->shadow.allocation->size)
        find_saturation(marked, way.sets);
    size_t begin = access->offset + access->pattern->low;
    if (size == 4 && begin % PAGE_BYTES + access->pattern->span <= PAGE_BYTES)
        return mark_words(mark_at(self, marked, begin, way), access->pattern, way);
    return size == 4 ? mark_lanes(self, marked, access, 4, way)
                     : mark_lanes(self, marked, access, size, way);
}

/* Words in a row, of which `lanes` has a bit for each that is touched. */
INLINE bool mark_row(uint8_t *marks, Lanes lanes, Way way) {
    const uint64_t each = 0x0101010101010101U, bits = 0x8040201008040201U;
    MarkVector bytes = ~(MarkVector){0};
    if (lanes != ALL_LANES) {
        Four spread = {(uint8_t)lanes * each, (uint8_t)(lanes >> 8) * each,
                       (uint8_t)(lanes >> 16) * each, (lanes >> 24) * each};
        bytes = (MarkVector)((MarkVector)(spread & bits) != 0);
    }
    MarkVector old = *(MarkVector *)marks;
    *(MarkVector *)marks = old | (bytes & way.sets);
    return ANY_BIT(old & bytes & way.clashes);
}

/* Each eight lanes touch eight words in a row, as in a block whose rows are shorter than a warp. */
INLINE bool mark_rows(JournalWorker *self, Marked *marked, const Access *access, Way way) {
    typedef uint64_t EightMarks __attribute__((aligned(1), may_alias));
    const uint64_t each = 0x0101010101010101U;
    uint64_t found = 0;
    for (size_t i = 0; i < EIGHTS; i++) {
        size_t offset = access->offset + access->pattern->delta[8 * i];
        if (offset % PAGE_BYTES > PAGE_BYTES - sizeof(Eight)) {
            for (size_t lane = 0; lane < 8; lane++)
                found |= mark_one(self, marked, offset + 4 * lane, 4, way);
            continue;
        }
        EightMarks *marks = (EightMarks *)mark_at(self, marked, offset, way);
        found |= *marks;
        *marks |= way.sets * each;
    }
    return found & way.clashes * each;
}

OUT_OF_LINE void build_marks(PatternMarks *known, const Pattern *pattern, uint32_t size,
                             size_t skew) {
    uint8_t *bytes = memset(known->bytes[skew], 0, sizeof known->bytes[skew]);
    known->built |= 1U << skew;
    known->has_repeats = false;
    FOR_EACH_LANE (lane, pattern->lanes) {
        size_t offset = skew + (pattern->delta[lane] - pattern->low);
        for (size_t word = offset / 4; word < (offset + size + 3) / 4; word++) {
            known->has_repeats |= bytes[word] & bytes_of(offset, size);
            bytes[word] |= bytes_of(offset, size);
        }
    }
}

INLINE bool lay_marks(const uint8_t *laid, uint8_t *marks, size_t words, Way way) {
    MarkVector found = {0};
    for (size_t word = 0; word < words; word += sizeof(MarkVector)) {
        MarkVector bytes = *(const MarkVector *)&laid[word];
        found |= *(MarkVector *)&marks[word] & bytes;
        *(MarkVector *)&marks[word] |= bytes & way.sets;
    }
    return ANY_BIT(found & way.clashes);
}

INLINE bool mark(JournalWorker *self, Marked *marked, const Op *op, const Access *access, Way way) {
    const Pattern *pattern = access->pattern;
    size_t begin = access->offset + pattern->low;
    bool is_in_one_page = begin % PAGE_BYTES + pattern->span <= PAGE_BYTES;
    bool may_clash_itself = way.sets & way.clashes;
    if (!may_clash_itself && marked->saturated == way.sets)
        return false;
    if (way.sets & MARKS_WRITTEN && marked->saturated == MARKS_READ)
        marked->saturated = 0;
    if (op->size == 4 && pattern->is_in_step && is_in_one_page)
        return mark_row(mark_at(self, marked, begin, way),
                        pattern->lanes >> __builtin_ctz(pattern->lanes), way);
    if (pattern->shape == SHAPE_UNIFORM && !may_clash_itself)
        return mark_one(self, marked, begin, op->size, way);
    if (pattern->shape == SHAPE_BROADCASTS && !may_clash_itself) {
        uint8_t found = 0;
        for (size_t i = 0; i < EIGHTS; i++)
            found |= mark_one(self, marked, access->offset + pattern->delta[8 * i], op->size, way);
        return found;
    }
    if (op->size == 4 && pattern->lanes == ALL_LANES &&
        (pattern->shape == SHAPE_LINEAR || pattern->shape == SHAPE_ROWS))
        return mark_rows(self, marked, access, way);
    PatternMarks *known = &self->by_pattern[op->pattern];
    size_t words = (begin % 4 + pattern->span + 3) / 4;
    if (known->generation != pattern->generation) {
        known->generation = pattern->generation;
        known->built = 0;
    } else if (words <= sizeof *known->bytes && is_in_one_page) {
        if (!(known->built >> begin % 4 & 1))
            build_marks(known, pattern, op->size, begin % 4);
        return lay_marks(known->bytes[begin % 4], mark_at(self, marked, begin, way), words, way) ||
               (known->has_repeats && may_clash_itself);
    }
    return mark_scattered(self, marked, access, op->size, way);
}

#endif
