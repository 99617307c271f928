/* What the machine's files call in each other. Each acts on `warp->now`. */
#ifndef MACHINE_INTERNAL_H
#define MACHINE_INTERNAL_H

#include "machine/run.h"

#define NOTIFY_SET(worker, listeners, event, ...)                                                  \
    FOR_EACH_LANE (listener_, listeners)                                                           \
    (worker)->subscribers.events[listener_]->event((worker)->selves[listener_], __VA_ARGS__)
#define NOTIFY(worker, event, ...)                                                                 \
    NOTIFY_SET(worker, (worker)->subscribers.event, event, __VA_ARGS__)
#define NOTIFY_TAKERS(takers, ...)                                                                 \
    for (__typeof__(&*(takers)) taker_ = (takers); taker_->call; taker_++)                         \
    taker_->call(taker_->self, __VA_ARGS__)
#define TAKE_ACCESS(worker, region)                                                                \
    ((region)->array ? (worker)->subscribers.accessed_shared : (worker)->subscribers.accessed)
#define NOTIFY_WATCHERS(warp, event, ...)                                                          \
    NOTIFY_SET((warp)->worker, (warp)->watchers &(warp)->worker->subscribers.event, event,         \
               __VA_ARGS__)

typedef enum {
    TURN_DONE, /* every lane has exited or is waiting at a barrier */
    TURN_TIMED_OUT,
    TURN_POLLING,  /* timed out while reading what other threads write */
    TURN_SPINNING, /* reading the same values over and over */
} Turn;

/* listeners.c */
void listeners_start(Worker *worker);
void listeners_end(Worker *worker);

/* warp.c */
Turn warp_run(Warp *warp);
void warp_problem(Warp *warp, Problem problem);
void warp_note_poll(Warp *warp, Lanes lanes);

/* execute.c: runs `now` until it must wait, reaches `limit`, or the block reaches `deadline`. */
#define NO_LIMIT ((const Op *)UINTPTR_MAX)
Turn execute_path(Warp *warp, const Op *limit, uint64_t deadline);

/* frames.c */
void frame_start_warps(Block *block);
void frame_call(Warp *warp);
void frame_return(Warp *warp);
void frame_exit(Warp *warp);

/* lanes.c */
void frame_fill(Frame *frame, Register number, uint64_t value, Lanes lanes);
void lanes_copy(void *target, const void *source, unsigned width, Lanes lanes);

/* builtins.c: false if there is no function of that name. */
bool builtin_call(Warp *warp, const char *name);

/* children.c: likewise. */
bool children_call(Warp *warp, const char *name);

/* access.c */
void access_execute(Warp *warp, Lanes lanes);
void access_parameter(const Run *run, Frame *frame, const Op *op, Lanes lanes);

/* address.c */
void access_lane_by_lane(Warp *warp, Lanes lanes);
void access_load_part(Warp *warp, Lanes lanes);
bool access_read(Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size);

/* pattern.c. The last is false if the lanes are too far apart to have a pattern. */
void pattern_build(Pattern *pattern, const int32_t delta[WARP_SIZE], Lanes lanes, uint32_t size);
void pattern_of_narrow(Pattern *pattern, const uint32_t *addresses, Lanes lanes, uint32_t size);
bool pattern_of_wide(Pattern *pattern, const uint64_t *addresses, Lanes lanes, uint32_t size);

/* move.c */
void move_data(Warp *warp, const Access *access);
void move_stack_data(Warp *warp, const StackAccess *access);

/* sampling.c */
void sampling_execute(Warp *warp, Lanes lanes);

/* collective.c */
bool collective_at_once(Warp *warp);
bool collective_resume(Warp *warp, bool force);

/* matrix/execute.c */
void matrix_execute(Warp *warp, Meeting *meeting);

/* hopper/bulk.c */
void bulk_execute(Warp *warp, Lanes lanes);

/* hopper/cluster.c. `cluster_pass_barrier` is false until every block has arrived. */
void sync_execute(Warp *warp, Lanes lanes);
uint32_t cluster_special(const Warp *warp, PtxSpecial which);
bool cluster_pass_barrier(Block *block);
bool cluster_may_retire(Block *block);

/* barrier.c */
void barrier_arrive(Warp *warp);
bool barrier_release(Worker *worker, Block *block);

/* block.c */
typedef enum { ROUND_FINISHED, ROUND_ADVANCED, ROUND_POLLING, ROUND_SPINNING } Round;
Block *block_new(Worker *worker);
void block_start(Worker *worker, Block *block, uint64_t number);
Round block_round(Worker *worker, Block *block);
void block_blame(Block *block, ProblemKind kind);
void block_free(Block *block);

/* Loads one word into every lane, which is what most of a tiled kernel's accesses do. */
INLINE void load_word(Eight *values, const Pattern *pattern, const uint8_t *bytes, bool is_alone) {
    const int32_t *delta = pattern->delta;
#define WORD(lane) (*(const uint32_t *)(bytes + delta[lane]))
    if (pattern->shape == SHAPE_UNIFORM) {
        values[0] = values[1] = values[2] = values[3] = (Eight){0} + *(const uint32_t *)bytes;
    } else if (pattern->shape == SHAPE_BROADCASTS) {
        for (size_t i = 0; i < EIGHTS; i++)
            values[i] = (Eight){0} + WORD(8 * i);
    } else if (pattern->shape != SHAPE_SCATTERED && is_alone) {
        for (size_t i = 0; i < EIGHTS; i++)
            values[i] = *(const Eight *)(bytes + delta[8 * i]);
    } else { /* The mask keeps gcc from storing the words one by one. */
        for (size_t i = 0; i < EIGHTS; i++, delta += 8)
            values[i] =
                (Eight){WORD(0), WORD(1), WORD(2), WORD(3), WORD(4), WORD(5), WORD(6), WORD(7)} &
                ((const Eight *)pattern->keep)[i];
    }
#undef WORD
}

INLINE void load_words(char *registers, const Op *op, const Pattern *pattern,
                       const uint8_t *bytes) {
    for (unsigned element = 0; element < op->element_count; element++, bytes += 4)
        load_word((Eight *)(registers + op->operands.result[element]), pattern, bytes,
                  op->element_count == 1);
}

/* One element from memory, extended as the operation asks. */
static inline uint64_t value_load(const void *bytes, const Op *op) {
    switch (op->element_size) {
    case 1:
        return op->is_signed ? (uint64_t) * (const int8_t *)bytes : *(const uint8_t *)bytes;
    case 2:
        return op->is_signed ? (uint64_t) * (const int16_t *)bytes : *(const uint16_t *)bytes;
    case 4:
        return *(const uint32_t *)bytes;
    default:
        return *(const uint64_t *)bytes;
    }
}

static inline void value_store(void *bytes, uint64_t value, uint32_t size) {
    switch (size) {
    case 1:
        *(uint8_t *)bytes = value;
        break;
    case 2:
        *(uint16_t *)bytes = value;
        break;
    case 4:
        *(uint32_t *)bytes = value;
        break;
    default:
        *(uint64_t *)bytes = value;
    }
}

/* Inline and a field at a time, since a Path that is copied through memory stalls the host. */
INLINE void warp_add_path(Warp *warp, Path path) {
    if (!path.lanes)
        return;
    Path *other = warp->paths;
    for (; other < warp->paths + warp->path_count; other++) {
        if (other->op == path.op && other->frame == path.frame && other->state == path.state) {
            other->lanes |= path.lanes;
            return;
        }
    }
    other->op = path.op;
    other->frame = path.frame;
    other->lanes = path.lanes;
    other->state = path.state;
    warp->path_count++;
}

INLINE void barrier_count(Warp *warp, unsigned number, uint32_t expected) {
    Block *block = warp->block;
    block->barriers[number].arrived[warp->index] |= warp->now.lanes;
    block->barriers[number].expected = expected;
    block->barriers_in_use |= 1U << number;
    if (number < WARPGROUP_BARRIERS)
        NOTIFY(warp->worker, arrived, warp, number);
}

INLINE void barrier_wait(Warp *warp, const Op *op, unsigned number, uint32_t expected) {
    barrier_count(warp, number, expected);
    warp_add_path(warp, (Path){op, warp->now.frame, warp->now.lanes, PATH_AT_BARRIER});
}

static inline bool path_is_behind(const Path *a, const Path *b) {
    return a->frame->depth != b->frame->depth ? a->frame->depth > b->frame->depth : a->op < b->op;
}

static inline uint32_t thread_count(const Launch *launch) {
    return dim3_product(launch->block);
}

static inline Path path_after(const Path *path, Lanes lanes) {
    return (Path){path->op->successors[false], path->frame, lanes, PATH_READY};
}

#endif
