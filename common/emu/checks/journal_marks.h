/* The journal's marks: one byte for each word of memory, with a bit for each of its bytes that was
 * read, and four bits higher for each that was written. Every worker has its own. */
#ifndef CHECKS_JOURNAL_MARKS_H
#define CHECKS_JOURNAL_MARKS_H

#include "checks/journal.h"
#include "checks/undo_log.h"

enum { PAGE_WORDS = PAGE_BYTES / 4, MARKS_READ = 0x0f, MARKS_WRITTEN = 0xf0 };

typedef uint8_t MarkVector __attribute__((vector_size(32), aligned(1), may_alias));

typedef struct {
    uint8_t marks[PAGE_WORDS + sizeof(MarkVector)]; /* a vector may hang over the end */
    bool is_saved;
} MarkedPage;

typedef struct {
    Shadow shadow;
    size_t first_page, end_page;
    uint32_t sites[2]; /* 1 + the first line, of those that read and that write */
    bool has_plain, has_atomics, has_block_atomics, has_atomic_reads, has_volatile_stores;
    bool is_assumed_alone; /* not contended, so far */
    uint8_t saturated;     /* what all of its marks are, or 0 */
    size_t scattered;      /* accesses since that was last looked into */
} Marked;

typedef struct {
    Journal *journal;
    Shadows marked;
    Scratch scratch;
    Marked *sampled; /* behind the last texture fetch */
    struct PatternMarks *by_pattern;
    struct Destination *by_op;
    const CodeFacts *facts;
} JournalWorker;

struct Journal {
    Speculation *speculation;
    UndoLog undo_log;
    pthread_mutex_t lock; /* for the next */
    VECTOR(Allocation *) contended;
    VECTOR(JournalWorker *) workers; /* once settled, the first has all the marks */
};

void journal_note_contended(Journal *journal, Marked *marked);
MarkedPage *journal_page_new(JournalWorker *self, Marked *marked, size_t page);

/* Atomics do not race with each other, but may with anything else. */
static inline bool marked_mixes_atomics(const Marked *marked) {
    return marked->has_block_atomics || marked->has_atomic_reads ||
           (marked->has_atomics && marked->has_plain);
}

#endif
