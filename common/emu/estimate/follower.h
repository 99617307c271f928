/* The listener that follows a launch and adds up its Work. follower.c keeps each warp's clock, and
 * traffic.c prices its accesses. */
#ifndef ESTIMATE_FOLLOWER_H
#define ESTIMATE_FOLLOWER_H

#include "estimate/caches.h"
#include "estimate/plan.h"
#include "machine/events.h"
#include "support/map.h"

/* A time, and the line whose result was waited for longest to reach it. */
typedef struct {
    double time;
    uint32_t site;
    bool is_memory;
} Ready;

/* ptxas has registers enough to start an instruction before so many earlier ones. */
enum { ASYNC_GROUPS = 8, LOOKAHEAD = 40 };

typedef struct {
    double clock;             /* when it has issued all that it has run */
    double floor;             /* no instruction is moved before this */
    double issued[LOOKAHEAD]; /* a ring: the clock after each of the latest instructions */
    uint32_t oldest;
    uint32_t rounds; /* since the floor was raised */
    uint32_t misses; /* that are on their way */
    double first_missed;
    Ready stores[ALIASES];
    Ready copies, groups[ASYNC_GROUPS]; /* cp.async: not yet committed, and newest first */
    Ready *registers;
} WarpClock;

/* Clocks run on from one block in a slot to the next, so no register needs clearing. */
typedef struct {
    double start, phase_start;
    double on_card;           /* add this to a clock for the time on the card */
    size_t seat;              /* among the blocks that the card holds at once */
    double demand[OWN_UNITS]; /* since the last barrier */
    double issue;             /* before it */
    WarpClock warps[];
} BlockClock;

/* What an access added to its operation's latency, until its basic block is timed. */
typedef struct {
    double latency, not_before;
    uint32_t misses; /* lines that came from device memory */
} Delay;

typedef struct {
    double runs, lanes, width;
    uint32_t caller_site;
} Flow;

typedef struct {
    uint64_t key;
    uint32_t count, sectors, passes;
    int32_t lines[WARP_SIZE]; /* from the first lane's */
    uint8_t masks[WARP_SIZE];
} Spread;

typedef struct {
    double cycles;
    uint32_t site, first_epoch;
    bool is_shared_widely;
} HotLine;

/* Where the latest loads of an unrolled loop went, whose values are still in registers. */
enum { MOST_KEPT = 32 };
typedef struct {
    uint64_t places[MOST_KEPT];
    size_t count;
} KeptLoads;

typedef struct {
    const Launch *launch;
    const Plan *plan;
    Caches *caches;
    Work work;
    uint64_t blocks_run, next_number, in_stretch;
    uint64_t effort; /* instructions and lines followed: the emulator's time, roughly */
    uint32_t first_epoch;
    size_t seat_count;
    double *seats; /* when each is free */
    Buffer *stacks;
    double local_misses; /* the share of local memory that L1 cannot hold */
    double fetched, written_back, paged_bytes;
    VECTOR(BlockClock *) blocks; /* by slot */
    Flow *flows;                 /* by operation */
    Delay *delays;
    Spread *shapes; /* by pattern */
    KeptLoads kept;
    Map hot_by_line;
    VECTOR(HotLine) hot;
} Follower;

/* The follower's `work` is whole once the launch has ended, and its `lines` are the caller's to
 * free. */
Listener follower_listener(Follower *follower, const Launch *launch, const Plan *plan,
                           Caches *caches);

void traffic_accessed(void *self, Warp *warp, const Access *access);
void traffic_stack_accessed(void *self, Warp *warp, const StackAccess *access);
void traffic_sampled(void *self, Warp *warp, Lanes lanes, const TextureTexels *texels);
void traffic_matching(Follower *self, const Warp *warp);
/* Prices loads and stores of spilled registers. */
void traffic_spills(const Follower *self, double rows, double cycles[UNITS]);

/* Scales the blocks that ran to the whole launch, and settles what only the whole can show. */
void totals_settle(Follower *self);

static inline uint32_t step_site(const Step *step, const Warp *warp) {
    return step->site ? step->site : warp->now.frame->site;
}

#endif
