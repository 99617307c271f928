/* Happens-before: what orders two accesses. Nothing else does: not the schedule, and not being in
 * one warp.
 *
 * Each warp has a clock that advances when it synchronises, and an access is recorded with that
 * time. An earlier access is ordered before this one if the same thread made it; if it came before
 * a barrier or __syncwarp that both threads took part in; or if its thread then signalled, with
 * an atomic or volatile store, and this thread has seen the signal. A write is covered by a
 * signal only if a fence came between the two. Some orders hold on today's GPUs without being
 * promised: those are weak, and get a warning. */
#ifndef CHECKS_RACES_HAPPENS_BEFORE_H
#define CHECKS_RACES_HAPPENS_BEFORE_H

#include "machine/events.h"
#include "support/map.h"

typedef enum {
    TOUCH_READ,
    TOUCH_STRONG_READ,
    TOUCH_WRITE,
    TOUCH_REWRITE, /* a plain write of the value that is already there */
    TOUCH_STRONG_WRITE,
    TOUCH_ATOMIC,
    TOUCH_BLOCK_ATOMIC, /* atomic only within its block */
    TOUCH_SWAP,         /* compare-and-swap, which copes with a stale plain read */
} TouchKind;

/* One access to some bytes of a word; all zero if none. Accesses past these limits go unchecked. */
enum { RECORD_BLOCKS = 1 << 20, RECORD_TIMES = 1 << 16, RECORD_SITES = 1 << 11 };
typedef union {
    struct {
        uint64_t bytes : 4, kind : 3, site : 11, time : 16, thread : 10, block : 20;
    };
    uint64_t bits;
} Record;

/* Signals are numbered as they are sent, and each address that carries them has one bit of 64.
 * A thread is taken to have seen all signals up to `latest` on the addresses in `channels`. */
typedef struct {
    uint64_t latest, channels;
} Seen;

enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPES };

typedef struct {
    Seen seen;
    uint16_t fenced[SCOPES]; /* the time of its last fence */
} ThreadClock;

/* When a warp's lanes last met. */
typedef struct {
    uint32_t all;
    bool has_groups;                        /* `by_lane` is in use */
    uint16_t by_lane[WARP_SIZE][WARP_SIZE]; /* through operations for part of the warp */
} Meetings;

typedef struct {
    uint32_t time;
    bool has_records;            /* at this time */
    Lanes seen_alike;            /* lanes that are known to have seen the same signals */
    uint16_t by_warp[MAX_WARPS]; /* through barriers for part of the block */
    Meetings met, synced;        /* in any warp operation, and in __syncwarp */
} WarpClock;

/* From the weakest to the strongest. The first two leave a race. */
typedef enum {
    ORDER_NONE,
    ORDER_BUT_FOR_FENCE, /* a signal followed a plain write, with no fence between */
    ORDER_UNFENCED,      /* the same, after a volatile or atomic write */
    ORDER_BY_SHUFFLE,
    ORDER_FIRM,
} Order;

/* A block's signals, in the order in which they were sent. */
typedef struct {
    VECTOR(struct Signal) all;
    uint32_t *latest; /* by thread: 1 + an index, or 0 */
    /* The last question about other threads' signals, which the next lane mostly asks again. */
    bool is_answered;
    Seen seen;
    Record asked;
    int scope;
    Order answer;
} SignalList;

/* For each of some neighbouring words: 1 + an index into `channels`, or 0. */
typedef struct {
    uint32_t numbers[WARP_SIZE];
} ChannelRow;

typedef struct {
    Map row_numbers; /* 1 + an index into `rows`, by address */
    VECTOR(ChannelRow) rows;
    uint32_t *by_word; /* the numbers for shared memory, by the word's place in it */
    VECTOR(Seen) channels;
    uint64_t lowest, highest; /* of their addresses */
} Channels;

/* Those of a whole launch, whose blocks then run on one host thread. */
typedef struct {
    uint64_t count;
    Channels global;
    VECTOR(SignalList *) by_block;
} Signals;

typedef struct {
    uint32_t barrier; /* the time of the last one for the whole block */
    bool fenced[SCOPES];
    bool has_seen; /* some thread has seen a signal */
    WarpClock *warps;
    Signals *signals; /* this and the next only if the kernel signals */
    ThreadClock *threads;
    uint16_t arrivals[BARRIERS][MAX_WARPS];
    SignalList *sent; /* `own`, unless other blocks will want to know */
    SignalList own;
    Channels shared;
} BlockClocks;

void clocks_start_block(BlockClocks *clocks, const Block *block, Signals *signals);
void clocks_free(BlockClocks *clocks);

Order happens_before(const BlockClocks *clocks, const Warp *warp, unsigned lane, Record earlier);

bool clocks_have_seen_alike(BlockClocks *clocks, const Warp *warp, Lanes lanes);
void clocks_meet(BlockClocks *clocks, const Warp *warp, const Meeting *meeting);
void clocks_arrive(BlockClocks *clocks, const Warp *warp, unsigned barrier);
void clocks_pass_barrier(BlockClocks *clocks, Block *block, unsigned barrier);

/* signals.c */
void signals_start_block(BlockClocks *clocks, const Block *block);
void signals_free_block(BlockClocks *clocks);
void signals_free(Signals *signals);
void signals_fence(BlockClocks *clocks, const Warp *warp, Lanes lanes, bool block_scope);
void signals_observe(BlockClocks *clocks, const Warp *warp, unsigned lane, const Region *region,
                     int64_t offset);
void signals_send(BlockClocks *clocks, const Warp *warp, unsigned lane, const Region *region,
                  int64_t offset);
Lanes signals_unlocking(BlockClocks *clocks, const Warp *warp, const Access *access);
Order signals_cover(const BlockClocks *clocks, const Warp *warp, Seen seen, Record earlier);
/* Whether the word is itself one that carried a signal to a thread that has seen these. */
bool signals_came_by(BlockClocks *clocks, const Warp *warp, Seen seen, const Region *region,
                     int64_t offset);

/* Returns a time later than that of all the warp's records. */
static inline uint32_t clock_advance(WarpClock *clock) {
    clock->time += clock->has_records && clock->time < RECORD_TIMES - 1;
    clock->has_records = false;
    return clock->time;
}

static inline void seen_add(Seen *seen, Seen more) {
    seen->latest = more.latest > seen->latest ? more.latest : seen->latest;
    seen->channels |= more.channels;
}

#endif
