/* The listener that follows values that nothing set, as taint: bit by bit, through registers and
 * memory.
 *
 * Reading or copying one is no error: nvcc adds loads whose results it discards, and structs have
 * padding. It becomes one when the value decides a loop or whether something is stored, forms an
 * address, is printed, or reaches the host after being computed with (leaving.c). */
#ifndef CHECKS_UNSET_TAINT_H
#define CHECKS_UNSET_TAINT_H

#include "checks/async_copies.h"
#include "checks/unset/codes.h"

typedef enum {
    FROM_REGISTER,
    FROM_MEMORY,
    FROM_SHUFFLE,      /* that read a lane which the mask names, but which is gone */
    FROM_OUTSIDE_MASK, /* a shuffle that read a lane which the mask leaves out */
    FROM_ASYNC_COPY,
    FROM_RACE, /* not unset at all, but loaded in a race: see racy_loads.h */
} TaintSource;

/* The effect that an unset value has. Those up to USE_ATOMIC can send a thread anywhere. */
typedef enum {
    USE_BRANCH,
    USE_ADDRESS,
    USE_ATOMIC,
    USE_COMBINED,
    USE_COORDINATE,
    USE_MASK,
    USE_RESULT,
    USE_PRINTED,
    USE_COPY, /* only a warning */
} TaintUse;

typedef struct {
    uint8_t source;
    uint8_t space;    /* of the memory that it first came from */
    uint8_t carried;  /* the byte code that it was read with, if it came by way of a copy */
    uint8_t size;     /* of the read */
    bool is_computed; /* from an unset value, rather than a copy of one */
    uint32_t read_site, use_site; /* 1 + the site; 0 if there is none yet */
    int64_t offset;               /* where it was read; for a shuffle, the lane */
    const SharedArray *array;
    Allocation *allocation;
} TaintOrigin;

typedef struct {
    Lanes lanes; /* the rest is meaningful only for these */
    uint64_t bits[WARP_SIZE];
    /* Mostly all have the first origin, but for a distance in its offset. Use taint_origin. */
    bool is_alike;
    int32_t distances[WARP_SIZE];
    TaintOrigin origins[WARP_SIZE];
} Taint;

static inline TaintOrigin taint_origin(const Taint *taint, unsigned lane) {
    TaintOrigin origin = taint->origins[taint->is_alike ? 0 : lane];
    origin.offset += taint->is_alike ? taint->distances[lane] : 0;
    return origin;
}

typedef struct {
    uint32_t tainted;       /* registers, in all of its frames, that hold an unset value */
    Lanes detouring;        /* inside a branch that an unset value steered */
    struct Detour *detours; /* by lane */
    Lanes steered;          /* by a racing value, at some branch of this block */
    Map last_stores;        /* of those lanes: see taint_racy.c */
    uint8_t *stack_codes;
    size_t stack_capacity;
    AsyncCopies copies;
} TaintWarp;

typedef struct {
    uint32_t *unset_bytes; /* by shared array */
    uint8_t *shared_codes;
    uint32_t absent;   /* threads that had returned before its first barrier */
    uint32_t barriers; /* passed so far, of those for the whole block */
    TaintWarp warps[];
} TaintBlock;

typedef struct {
    uint32_t count;
    Taint **registers; /* NULL until one is tainted */
} TaintFrame;

/* One worker's state. */
typedef struct {
    Speculation *speculation;
    VECTOR(TaintBlock *) blocks;
    VECTOR(TaintFrame) frames;
    UnsetState *targets[]; /* by pattern: where it last pointed */
} Tainter;

Listener taint_listener(Speculation *speculation);

static inline TaintBlock *taint_block(const Tainter *self, const Warp *warp) {
    return self->blocks.items[warp->block->slot];
}

/* The block whose shared memory it is, which in a cluster may not be the warp's. */
static inline TaintBlock *taint_owner(const Tainter *self, const Region *region) {
    return self->blocks.items[region->block->slot];
}

static inline TaintWarp *taint_warp(const Tainter *self, const Warp *warp) {
    return &taint_block(self, warp)->warps[warp->index];
}

static inline Taint *taint_of(const Tainter *self, const Frame *frame, Register number) {
    Taint **registers = self->frames.items[frame->slot].registers;
    return registers ? registers[number] : NULL;
}

static inline Lanes taint_lanes(const Tainter *self, const Frame *frame, Register number) {
    const Taint *taint = taint_of(self, frame, number);
    return taint ? taint->lanes : 0;
}

static inline uint64_t low_bytes(uint32_t size) {
    return size >= 8 ? UINT64_MAX : ((uint64_t)1 << 8 * size) - 1;
}

/* The origin of what the current operation works out from a value. */
static inline TaintOrigin taint_computed(const Warp *warp, TaintOrigin origin) {
    if (!origin.is_computed) {
        origin.is_computed = true;
        origin.use_site = path_site(&warp->now) + 1;
    }
    return origin;
}

/* taint_listener.c: counts the reasons to watch a warp. */
void taint_count(Tainter *self, Warp *warp, int change);

/* taint.c: the registers. */
/* Makes whole words unset, with one origin but for the distances. */
void taint_set_alike(Tainter *self, Warp *warp, Register number, Lanes lanes, TaintOrigin origin,
                     const int32_t distances[WARP_SIZE]);
void taint_set(Tainter *self, Warp *warp, const Frame *frame, Register number, unsigned lane,
               uint64_t bits, TaintOrigin origin);
void taint_clear(Tainter *self, Warp *warp, const Frame *frame, Register number, Lanes lanes);
void taint_enter(Tainter *self, Warp *warp, const Frame *frame);
void taint_leave(void *self, Warp *warp, const Frame *frame);
void taint_step(void *self, Warp *warp, Lanes active);
void taint_pass(void *self, Warp *warp, const Frame *from, Register source, const Frame *to,
                Register target);
void taint_meet(void *self, Warp *warp, const Meeting *meeting);

/* taint_arithmetic.c */
void taint_arithmetic(Tainter *self, Warp *warp, Lanes active);

/* taint_matrix.c */
void taint_matrix(Tainter *self, Warp *warp, const Meeting *meeting);

/* taint_branches.c. `taint_detour` is false if the lanes' unset guard has an effect after all.
 * `taint_rejoin` follows those lanes, and returns the ones whose address may be unset for now. */
bool taint_detour(Tainter *self, Warp *warp, Lanes unset);
Lanes taint_rejoin(Tainter *self, Warp *warp);

/* taint_memory.c. `state` is NULL in shared memory. */
void taint_access(Tainter *self, Warp *warp, const Access *access, UnsetState *state);
void taint_stack_access(void *self, Warp *warp, const StackAccess *access);
void taint_stack_enter(Tainter *self, Warp *warp, const Frame *frame);
void taint_print(void *self, Warp *warp, unsigned lane, uint32_t stack_offset);
void taint_sample(Tainter *self, Warp *warp, Lanes lanes, const TextureTexels *texels);
void taint_recode_copy(Tainter *self, Warp *warp, const AsyncCopy *copy, Lanes lanes, uint8_t from,
                       uint8_t to);

/* taint_racy.c. `taint_racy_branch` picks, of the lanes with a tainted guard, those in which only a
 * reversal can tell whether it matters. `access` is NULL for a surface. */
void taint_racy_load(Tainter *self, Warp *warp, const Access *access);
Lanes taint_racy_branch(Tainter *self, Warp *warp, Lanes tainted);
void taint_racy_write(Tainter *self, Warp *warp, Lanes lanes, const Access *access);

/* taint_report.c */
void taint_report(Tainter *self, Warp *warp, unsigned lane, const TaintOrigin *origin,
                  TaintUse use);
/* Words the error that a result will be if it reaches the host. False if it is to count as set. */
bool taint_defer(Tainter *self, Warp *warp, unsigned lane, const TaintOrigin *origin);
uint8_t taint_code_for(const Tainter *self, const Warp *warp, const TaintOrigin *origin);
TaintOrigin taint_origin_for(const Tainter *self, const Warp *warp, uint8_t code,
                             const Region *region, int64_t offset);

#endif
