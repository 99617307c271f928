/* The race check's shadow state, and what its files call in each other. */
#ifndef CHECKS_RACES_RECORDS_H
#define CHECKS_RACES_RECORDS_H

#include "checks/async_copies.h"
#include "checks/races/happens_before.h"
#include "checks/races/races.h"

enum { CELL_RECORDS = 4, RECORD_PAGE_BYTES = 1024, RECORD_PAGE_WORDS = RECORD_PAGE_BYTES / 4 };

/* The latest accesses to one word, in no order, with the empty places last. */
typedef struct {
    Record records[CELL_RECORDS];
} Cell;

/* Most words only ever need one record, so a page has no cells until one needs more. */
typedef struct {
    Record firsts[RECORD_PAGE_WORDS];
    Cell *cells;
    atomic_flag is_locked;
} RecordPage;

/* What a line has done in this run. Kept only if the speculation `weighs_races`. */
typedef struct {
    bool stores_data;  /* other than zeros that it worked out, which prove nothing */
    bool loses_update; /* two threads updated one word, in no order */
    bool accumulates;  /* with an atomic that is not idempotent */
    bool uses_loads;   /* for more than an offer to an idempotent atomic */
} LineConduct;

/* Of a run. */
typedef struct Races {
    Speculation *speculation;
    pthread_mutex_t lock; /* for the next */
    Shadows recorded;     /* their pages are RecordPages */
    Signals signals;
    LineConduct *lines;   /* by site */
    Map tickets, clamped; /* see harmless.c */
} Races;

/* The lanes that have made a load since they last synchronised, and may yet use its value. */
typedef struct {
    uint64_t epoch;
    Lanes lanes;
} OpenLoad;

typedef struct {
    OpenLoad *open_loads;    /* by pairing */
    uint64_t *first_touches; /* by site: the interval, then how many sites came before in it */
    uint32_t touch_count;
    AsyncCopies copies;
} RaceWarp;

typedef struct {
    Races *races;
    Scratch *scratch;     /* its worker's */
    bool stores_possible; /* to shared memory, before the next barrier */
    uint32_t barriers;    /* passed so far, of those for the whole block */
    uint32_t interval;    /* changes at each of them, and is never used again */
    /* By shared word. Its tag is twice the interval if it has had one access in it, which is in
     * `firsts`, and one more if it has had several, which are in `cells`. */
    uint32_t *tags;
    Record *firsts;
    Cell *cells;
    struct Phases *phases; /* or NULL */
    BlockClocks clocks;
    RaceWarp warps[];
} RaceBlock;

/* Lane i touches `size` bytes from `offset + delta[i]` in the region. */
typedef struct {
    const Region *region;
    Shadow *recorded; /* NULL in shared memory, and where nothing is recorded */
    Lanes lanes;
    int64_t offset;
    const int32_t *delta;
    uint32_t size, site;
    TouchKind kind;
    const Op *store;    /* whose values are about to be written, if they are known */
    bool is_echo;       /* of a write that has been checked against other writes */
    bool is_rows;       /* each eight lanes touch consecutive words */
    bool is_linear;     /* and so do all 32 */
    bool is_uniform;    /* all touch the same */
    const Seen *before; /* of a volatile or atomic read: what its thread had seen until then */
} Touch;

typedef struct {
    RaceBlock *block;
    Warp *warp;
    const Touch *touch;
    unsigned lane;
    int64_t offset;
    Record record;
} Visit;

/* records.c */
void records_touch(RaceBlock *block, Warp *warp, const Touch *touch);

/* harmless.c: only if the speculation `weighs_races`. Each picks some of the touch's lanes. */
void harmless_note(RaceBlock *block, Warp *warp, const Touch *touch);
Lanes harmless_rewrites(const RaceBlock *block, const Warp *warp, const Touch *touch);
Lanes harmless_clamps(RaceBlock *block, const Warp *warp, const Touch *touch);

/* race_report.c */
void race_report(const Visit *visit, Record earlier, Order order);
void race_report_weak(const Visit *visit, Record earlier, Order order);

/* An atomic in shared memory on which no thread waits mostly hands out places, and orders nothing.
 * Following each as a signal is slow, so that is left until something seems to be wrong. */
static inline bool races_skip_tickets(const Races *races) {
    return !races->speculation->facts->signals_in_shared && !races->speculation->weighs_races;
}

static inline bool writes(Record record) {
    return record.kind >= TOUCH_WRITE;
}

#endif
