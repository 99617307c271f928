/* What the machine tells its listeners, a warp at a time. `warp->now` is the operation concerned.
 *
 * A launch may have several listeners. They only observe, know nothing of each other, and keep
 * their own state: by worker in `self`, by block under `block->slot`, by frame under `frame->slot`,
 * and by operation under `op->id`. An event that no listener takes costs one test. */
#ifndef MACHINE_EVENTS_H
#define MACHINE_EVENTS_H

#include "machine/state.h"
#include "machine/texture.h"

/* Lanes about to touch one region, in bounds. Lane i starts at `offset + pattern->delta[i]`. */
typedef struct Access {
    const Region *region;
    const Pattern *pattern;
    int64_t offset;
    bool continues; /* an earlier event had other lanes of the same instruction */
    bool leads;     /* it stands for the followers of `op->series` too, which get no events */
} Access;

/* Lanes about to touch their own stacks. */
typedef struct {
    Lanes lanes;
    bool is_uniform;
    uint32_t size;
    uint32_t offsets[WARP_SIZE];
} StackAccess;

/* An operand that a wgmma is about to read, chunk by chunk in the order of its Fragment's bytes. */
enum { OPERAND_CHUNKS = 512 };
typedef struct {
    const Region *region;
    uint32_t count;                   /* 0 if it is in registers */
    uint32_t offsets[OPERAND_CHUNKS]; /* in the block's packed shared memory */
} SharedOperand;

/* Lanes that have met at a shuffle, vote or other warp operation, perhaps from several paths. */
typedef struct {
    Lanes lanes;
    uint32_t part_count;
    Path parts[WARP_SIZE];
    Lanes members[WARP_SIZE];
    uint32_t sources[WARP_SIZE];   /* of a shuffle: the lane that each one reads */
    const SharedOperand *operands; /* of a wgmma: A and B */
} Meeting;

typedef enum {
    PROBLEM_OUTSIDE, /* of `region` */
    PROBLEM_NOWHERE, /* the address names no memory of the device */
    PROBLEM_FREED,
    PROBLEM_MISALIGNED,
    PROBLEM_NOT_IN_MASK,
    PROBLEM_MASK_UNMET,    /* lanes that `mask` names are waiting elsewhere */
    PROBLEM_SHUFFLE_WIDTH, /* `size` is no power of two up to 32 */
    PROBLEM_DEADLOCK,
    PROBLEM_BLOCK_BUDGET,
    PROBLEM_LAUNCH_BUDGET,
    PROBLEM_ENDLESS_WAIT,
    PROBLEM_UNSUPPORTED, /* `text` names it */
    PROBLEM_ASSERT,      /* `text` is the condition */
    PROBLEM_TRAP,
    PROBLEM_STACK_OVERFLOW,
    PROBLEM_BAD_CALL,
    PROBLEM_UNDEFINED, /* `text` names a function of the user's that has no body */
    PROBLEM_LOCAL_ATOMIC,
    PROBLEM_BAD_FREE,
    PROBLEM_BAD_TEXTURE,
    PROBLEM_SURFACE_RANGE,
    PROBLEM_PARTIAL_WARP, /* at a tensor-core instruction */
    PROBLEM_PARTIAL_WARPGROUP,
    PROBLEM_FRAGMENT_POINTERS,
    PROBLEM_FRAGMENT_START,
    PROBLEM_FRAGMENT_STRIDE,
    PROBLEM_BULK_ALIGNMENT,
    PROBLEM_TILE_ALIGNMENT,
    PROBLEM_BOX_ALIGNMENT,
    PROBLEM_TENSOR_MAP,
    PROBLEM_TENSOR_RANK,
    PROBLEM_NO_SUCH_BLOCK, /* in the cluster */
    PROBLEM_REGISTER_POOL,
} ProblemKind;

typedef struct {
    ProblemKind kind;
    Fault fault; /* FAULT_NONE where a GPU would go on */
    unsigned lane;
    uint64_t address;
    uint32_t size;
    Region region;
    Lanes mask, absent;
    const char *text;
    uint32_t loop_site; /* of a hang: the line of the loop that does not end */
} Problem;

/* What a listener does at each event. Any of them may be NULL. */
typedef struct Events {
    bool needs_order;    /* one worker runs the blocks, in order */
    bool needs_one_run;  /* the same, and the launch is never rolled back */
    bool watches_always; /* every warp starts as after warp_watch */
    bool ignores_shared; /* `accessed` comes for the other memories only */

    /* The checks speculate, so a launch may be run several times. Only the last run `stands`: the
     * others are rolled back, and what a listener learnt from them must be dropped. */
    void (*run_started)(void *context, const Run *run);
    void (*run_ended)(void *context, const Run *run, bool stands);

    /* Returns `self` for that worker's events; without it, `self` is the context. Workers run side
     * by side, but start and end one at a time. They all end just before `run_ended`. */
    void *(*worker_started)(void *context, const Worker *worker);
    void (*worker_ended)(void *self, const Worker *worker);

    void (*block_started)(void *self, Block *block);
    void (*block_ended)(void *self, Block *block);
    void (*entered)(void *self, Warp *warp, const Frame *frame);
    void (*left)(void *self, Warp *warp, const Frame *frame); /* by its last lane */

    /* Only for the warps that it watches: before each operation, and for each argument and result.
     * `active` are the lanes whose guard holds. */
    void (*step)(void *self, Warp *warp, Lanes active);
    void (*passed)(void *self, Warp *warp, const Frame *from, Register source, const Frame *to,
                   Register target);
    /* The end of a basic block; `taken` are the lanes that branch. */
    void (*flowed)(void *self, Warp *warp, Lanes taken);

    /* Also comes for OP_USE, which moves nothing. */
    void (*accessed)(void *self, Warp *warp, const Access *access);
    /* Whether one event may stand for a whole Series. It does only if all who take `accessed`
     * agree.
     */
    bool (*accepts_series)(void *self, const Warp *warp, const Access *access);
    void (*stack_accessed)(void *self, Warp *warp, const StackAccess *access);
    void (*printed)(void *self, Warp *warp, unsigned lane, uint32_t stack_offset); /* one byte */
    /* A surface has already been stored to. */
    void (*sampled)(void *self, Warp *warp, Lanes lanes, const TextureTexels *texels);
    void (*allocated)(void *self, Warp *warp, Allocation *allocation);

    void (*ordered)(void *self, Warp *warp,
                    Lanes lanes); /* a fence, or a cp.async commit or wait */
    void (*synchronised)(void *self, Warp *warp, Lanes lanes); /* an OP_SYNC */
    void (*met)(void *self, Warp *warp, const Meeting *meeting);
    void (*arrived)(void *self, Warp *warp, unsigned barrier);
    void (*releasing)(void *self, Block *block, unsigned barrier);

    void (*problem)(void *self, Warp *warp, const Problem *problem);
} Events;

/* Starts or stops the `step` and `passed` events of one warp, for the listener with these events.
 * A warp that nobody watches runs several times faster. */
void warp_watch(Warp *warp, const Events *events, bool is_watched);

/* Reads what a lane would find at a generic address, with no event. False if it is out of bounds.
 */
bool warp_peek(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size);

#endif
