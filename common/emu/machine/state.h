/* A running launch: workers (host threads) hold blocks, blocks hold warps, and a warp's lanes are
 * split into paths, each at one operation of one frame. */
#ifndef MACHINE_STATE_H
#define MACHINE_STATE_H

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "machine/code.h"

enum { MAX_WARPS = 32 };

/* After those that a program names come the cluster's, and one for each warpgroup's wgmma wait, of
 * which listeners are not told. */
enum { NAMED_BARRIERS = 16, CLUSTER_BARRIER = 16, WARPGROUP_BARRIERS, BARRIERS = 25 };

/* What unset memory and registers hold: huge as a float and as an integer. */
enum { JUNK = 0x7b };

typedef uint16_t ListenerSet; /* a set of a run's listeners */

typedef struct Frame {
    char *registers;
    const Routine *routine;
    Lanes lanes; /* those that have entered it and not yet left */
    struct Frame *caller;
    const Op *call;
    uint32_t depth;
    uint32_t stack_begin;
    uint32_t site;  /* the user's line that led here */
    uint64_t chain; /* a hash of the calls' source positions */
    uint32_t slot;  /* among its worker's frames */
    struct Frame *next_spare;
} Frame;

typedef enum { PATH_READY, PATH_YIELDED, PATH_AT_BARRIER, PATH_AT_COLLECTIVE } PathState;

typedef struct {
    const Op *op;
    Frame *frame;
    Lanes lanes;
    PathState state;
} Path;

/* Local memory is interleaved as a GPU's is: one row holds the same word of every lane. */
typedef uint32_t StackRow[WARP_SIZE];

typedef struct Warp {
    Path now;             /* what is being executed; not among `paths` */
    ListenerSet watchers; /* the listeners that want a `step` event for every operation */
    struct Block *block;
    struct Worker *worker;
    Frame *kernel_frame; /* kept from one block to the next */
    uint32_t index;
    Lanes alive;
    uint64_t polled,
        last_polled; /* hashes of what it read from other threads, this turn and last */
    uint64_t
        host_polled_at; /* 1 + the block's instructions, if its last poll was of the host; or 0 */
    uint32_t turns;
    uint32_t path_count;
    Path paths[WARP_SIZE];
    StackRow *stack;
    size_t stack_rows;
    Lanes cluster_arrived;
    uint32_t registers; /* from setmaxnreg, or 0 */
    struct {
        unsigned lane;
        uint32_t barrier; /* its shared address */
    } bulk;               /* the copy that is being made */
} Warp;

/* A stretch of memory with bounds of its own. */
typedef struct {
    uint64_t address, size;
    uint8_t *bytes;
    PtxSpace space;
    Allocation *allocation;    /* global and constant */
    const SharedArray *array;  /* shared */
    const struct Block *block; /* whose array it is */
} Region;

typedef struct {
    Lanes arrived[MAX_WARPS];
    uint32_t expected; /* threads; 0 for all that are alive */
    bool reduces;
} Barrier;

typedef struct Block {
    uint64_t number; /* in launch order: see launch_block_index */
    Dim3 index;
    uint32_t slot; /* among its worker's blocks; a later block takes it over */
    uint32_t warp_count;
    uint64_t instructions;
    uint64_t surcharge; /* on its budget, for the work that is slow to emulate */
    uint8_t *shared;
    Region *arrays;
    uint32_t array_count;
    uint32_t barriers_in_use; /* a bit for each */
    Barrier barriers[BARRIERS];
    struct Block *cluster[MAX_CLUSTER]; /* by rank, itself included */
    bool cluster_has_ended;
    uint32_t cluster_barriers; /* passed so far */
    FILE *output;
    char *text;
    size_t text_size;
    Warp warps[];
} Block;

typedef enum { SHAPE_UNIFORM, SHAPE_LINEAR, SHAPE_BROADCASTS, SHAPE_ROWS, SHAPE_SCATTERED } Shape;

/* Where an access's lanes point, measured from the first. Most accesses repeat the pattern that
 * they had last time, so all that is worked out from it is kept. */
typedef struct {
    alignas(64) int32_t delta[WARP_SIZE]; /* 0 in idle lanes */
    int32_t keep[WARP_SIZE];              /* all ones in active lanes */
    Lanes lanes;
    int32_t low, high;
    uint32_t bits;       /* all deltas ORed, for their alignment */
    uint64_t span;       /* from the lowest byte to past the highest */
    Shape shape;         /* BROADCASTS and ROWS are within each eight lanes */
    uint32_t generation; /* changes whenever the deltas do */
    bool is_in_step;     /* each active lane is where it would be in SHAPE_LINEAR */
    bool is_widened;     /* it has come twice, so the last two fields are filled in */
    uint64_t sweep;      /* of its last access; 0 if it does not describe all the lanes of that */
    uint64_t first;      /* the first lane's address register, in that access */
    const uint8_t *cleared; /* where followers may load from, at their own offsets; or NULL */
    Region region;          /* where it last pointed */
    alignas(64) int64_t wide_delta[WARP_SIZE], wide_keep[WARP_SIZE];
} Pattern;

/* clang-format off */
#define WORKER_EVENTS(X) \
    X(block_started) X(block_ended) X(entered) X(left) X(step) X(passed) X(flowed) X(accessed) \
    X(stack_accessed) X(printed) X(sampled) X(allocated) X(ordered) X(met) X(arrived) X(releasing) \
    X(synchronised) X(problem)
/* clang-format on */

/* The takers of the two commonest events, ready to call. The one after the last has no `call`. */
struct Access;
typedef struct {
    void (*call)(void *self, Warp *warp, const struct Access *access);
    void *self;
} AccessTaker;
typedef struct {
    void (*call)(void *self, Warp *warp, Lanes taken);
    void *self;
} FlowTaker;

/* A run's listeners, and for each event those that take it. */
#define SUBSCRIBERS_FIELD(event) ListenerSet event;
typedef struct {
    const struct Events *events[MAX_LISTENERS];
    ListenerSet always_watching, accessed_shared;
    WORKER_EVENTS(SUBSCRIBERS_FIELD)
    AccessTaker of_accesses[2][MAX_LISTENERS + 1]; /* in other memories, and in shared */
    FlowTaker of_flows[MAX_LISTENERS + 1];
} Subscribers;

typedef struct Worker {
    struct Run *run;
    Subscribers subscribers;
    void *selves[MAX_LISTENERS]; /* what each listener is called with */
    uint32_t *rounds;            /* by the id of the operation that ends a loop */
    Pattern *patterns;
    VECTOR(Frame *) frames;
    Frame **spare_frames; /* by routine */
    VECTOR(Block *) blocks;
    size_t resident;  /* the first so many blocks are running */
    uint64_t sweep;   /* changes when another path runs, and when one goes back in its code */
    uint64_t changes; /* writes to memory that other threads can see */
    bool is_first, has_thread;
    pthread_t thread;
} Worker;

typedef struct {
    uint64_t block;
    char *text;
    size_t size;
} Output;

/* The one way to change what a kernel does, for a run that is to be rolled back. It is asked at
 * each branch of a watched warp, after the `step` events, for the lanes that are to go the other
 * way. */
typedef struct {
    Lanes (*lanes)(void *context, const Warp *warp);
    void *context;
} Reversal;

typedef struct Run {
    const Launch *launch;
    const Kernel *kernel;
    Listeners listeners;
    Reversal reversal;
    unsigned threads;
    uint64_t block_budget;

    uint8_t *arguments;
    uint32_t shared_bytes;
    uint64_t block_count;
    uint32_t cluster_blocks;
    uint32_t thread_index[3][MAX_WARPS * WARP_SIZE];
    atomic_bool stopped;
    _Atomic uint64_t next_block, instructions, output_bytes;
    pthread_mutex_t lock; /* for what follows */
    Fault fault;
    VECTOR(Output) outputs;
    VECTOR(Worker *) workers;
} Run;

/* Each path of a block that is waiting at a barrier. */
#define FOR_WAITING(warp, path, block, barrier)                                                    \
    for (Warp *warp = (block)->warps; (warp) < (block)->warps + (block)->warp_count; (warp)++)     \
        for (Path *path = (warp)->paths; (path) < (warp)->paths + (warp)->path_count; (path)++)    \
            if ((path)->state == PATH_AT_BARRIER &&                                                \
                ((path)->lanes & (barrier)->arrived[(warp)->index]))

static inline void *frame_register(const Frame *frame, Register number) {
    return frame->registers + frame->routine->registers.items[number].slot;
}

static inline unsigned frame_width(const Frame *frame, Register number) {
    return frame->routine->registers.items[number].width;
}

static inline uint64_t frame_read(const Frame *frame, Register number, unsigned lane) {
    const void *values = frame_register(frame, number);
    switch (frame_width(frame, number)) {
    case 0:
        return *(const Lanes *)values >> lane & 1;
    case 4:
        return ((const uint32_t *)values)[lane];
    default:
        return ((const uint64_t *)values)[lane];
    }
}

static inline void frame_write(Frame *frame, Register number, unsigned lane, uint64_t value) {
    void *values = frame_register(frame, number);
    switch (frame_width(frame, number)) {
    case 0:
        *(Lanes *)values = (*(Lanes *)values & ~(1U << lane)) | (Lanes)(value & 1) << lane;
        break;
    case 4:
        ((uint32_t *)values)[lane] = value;
        break;
    default:
        ((uint64_t *)values)[lane] = value;
    }
}

/* The user's line for a path, as an index into kernel->sites. */
static inline uint32_t path_site(const Path *path) {
    return path->op->site ? path->op->site : path->frame->site;
}

static inline Site site_at(const Warp *warp, uint32_t site) {
    return warp->worker->run->kernel->sites.items[site];
}

static inline Site site_now(const Warp *warp) {
    return site_at(warp, path_site(&warp->now));
}

/* A lane's number in its block. */
static inline uint32_t thread_of(const Warp *warp, unsigned lane) {
    return warp->index * WARP_SIZE + lane;
}

static inline Memory *run_memory(const Run *run) {
    return run->kernel->module->memory;
}

static inline Dim3 dim3_unflatten(uint64_t number, Dim3 size) {
    return (Dim3){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

/* The generic address of a variable in a frame. */
static inline uint64_t stack_address(const Frame *frame, uint64_t offset, uint64_t size) {
    uint64_t begin = frame->stack_begin + offset;
    uint64_t bounds = begin << LOCAL_FIELD_BITS | size;
    return WINDOW(WINDOW_LOCAL) | bounds << LOCAL_OFFSET_BITS | (LOCAL_BIAS + begin);
}

/* The index in a warp's stack of one lane's byte. */
static inline size_t stack_index(uint32_t offset, unsigned lane) {
    return (size_t)(offset / 4) * sizeof(StackRow) + 4 * (size_t)lane + offset % 4;
}

#endif
