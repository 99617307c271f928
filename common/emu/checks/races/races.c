/* Turns the machine's events into touches, and moves the clocks. */
#include "checks/races/phases.h"

/* The allocation that a pattern last pointed into. */
typedef struct {
    const Allocation *allocation;
    Shadow *recorded; /* NULL unless it is contended */
} Target;

typedef struct {
    Races *races;
    const CodeFacts *facts;
    Scratch scratch;
    VECTOR(RaceBlock *) blocks;
    Target sampled;
    Target targets[]; /* by pattern */
} RaceWorker;

static RaceBlock *block_of(void *context, const Block *block) {
    return ((RaceWorker *)context)->blocks.items[block->slot];
}

static Shadow *recorded_at(Races *races, Target *target, Allocation *allocation) {
    if (target->allocation != allocation) {
        *target = (Target){allocation, NULL};
        pthread_mutex_lock(&races->lock);
        if (speculation_is_contended(races->speculation, allocation))
            target->recorded = shadows_find(&races->recorded, allocation);
        pthread_mutex_unlock(&races->lock);
    }
    return target->recorded;
}

static TouchKind kind_of(const Op *op) {
    if (op->kind == OP_ATOMIC) {
        return op->ordering.block_scope    ? TOUCH_BLOCK_ATOMIC
               : ptx_has(op->ptx, MOD_CAS) ? TOUCH_SWAP
                                           : TOUCH_ATOMIC;
    }
    if (op->kind == OP_STORE)
        return op->ordering.is_strong ? TOUCH_STRONG_WRITE : TOUCH_WRITE;
    return op->ordering.is_strong ? TOUCH_STRONG_READ : TOUCH_READ;
}

static bool uses_result(const RaceBlock *block, const Path *path) {
    const CodeFacts *facts = block->races->speculation->facts;
    for (const Frame *frame = path->frame; frame->caller; frame = frame->caller)
        if (facts->ops[frame->call->id].drops_result)
            return false;
    return path->op->used_elements;
}

/* A lane at a time, since each may see the signal of the one before. */
static void touch_and_signal(RaceBlock *block, Warp *warp, Touch touch) {
    const Op *op = warp->now.op;
    if (op->ordering.releases)
        signals_fence(&block->clocks, warp, touch.lanes, op->ordering.block_scope);
    Lanes lanes = touch.lanes;
    FOR_EACH_LANE (lane, lanes) {
        int64_t offset = touch.offset + touch.delta[lane];
        Seen before = block->clocks.threads[thread_of(warp, lane)].seen;
        bool only_reads = op->kind == OP_LOAD
                              ? op->ordering.is_volatile
                              : op->kind == OP_ATOMIC && atomic_only_reads(&warp->now, lane);
        touch.before = only_reads && before.latest ? &before : NULL;
        if (op->kind != OP_STORE && uses_result(block, &warp->now))
            signals_observe(&block->clocks, warp, lane, touch.region, offset);
        touch.lanes = 1U << lane;
        if (!op->ordering.is_mbarrier)
            records_touch(block, warp, &touch);
        if (op->kind == OP_STORE || op->kind == OP_ATOMIC)
            signals_send(&block->clocks, warp, lane, touch.region, offset);
    }
    if (op->ordering.is_mbarrier && lanes) { /* its word races only with its set-up */
        Lanes ends = (lanes & -lanes) | 1U << (WARP_SIZE - 1 - __builtin_clz(lanes));
        touch.lanes = touch.is_uniform ? ends : lanes;
        touch.before = NULL;
        records_touch(block, warp, &touch);
    }
    if (op->ordering.releases) /* it does not vouch for the reads that follow it */
        clock_advance(&block->clocks.warps[warp->index]);
}

/* A register may get its value from the load in some lanes only, and only those use the load. */
static Lanes pair_load_and_use(RaceBlock *block, Warp *warp, Lanes lanes) {
    WarpClock *clock = &block->clocks.warps[warp->index];
    OpenLoad *load = &block->warps[warp->index].open_loads[warp->now.op->pairing];
    uint64_t epoch = (uint64_t)block->interval << 32 | clock->time;
    if (load->epoch != epoch)
        *load = (OpenLoad){epoch, 0};
    clock->has_records = true;
    load->lanes |= warp->now.op->kind == OP_LOAD ? lanes : 0;
    return load->lanes & lanes;
}

static void touch_lanes_as(RaceBlock *block, Warp *warp, Touch *touch, Lanes lanes,
                           TouchKind kind) {
    Touch part = *touch;
    part.lanes = lanes;
    part.kind = kind;
    touch->lanes &= ~lanes;
    if (lanes)
        records_touch(block, warp, &part);
}

/* When all the lanes read one word and know the same, the first two and the last two stand for all,
 * as they do in a cell. Once a race has been found, every lane is looked at. */
static Lanes spokesmen(RaceBlock *block, const Warp *warp, Lanes lanes) {
    const WarpClock *clock = &block->clocks.warps[warp->index];
    const Speculation *speculation = block->races->speculation;
    if (lanes != ALL_LANES || clock->met.has_groups || clock->synced.has_groups ||
        speculation->weighs_races || speculation->racy_loads.stage != RACY_LOADS_SOUGHT)
        return lanes;
    return clocks_have_seen_alike(&block->clocks, warp, lanes) ? 3 | 3U << (WARP_SIZE - 2) : lanes;
}

OUT_OF_LINE void check_access(RaceBlock *block, Warp *warp, const Access *access,
                              Shadow *recorded) {
    const Op *op = warp->now.op;
    Touch touch = {access->region,
                   recorded,
                   access->pattern->lanes,
                   access->offset,
                   access->pattern->delta,
                   op->size,
                   path_site(&warp->now),
                   kind_of(op),
                   op->kind == OP_STORE ? op : NULL,
                   .is_rows = op->size == 4 && (access->pattern->shape == SHAPE_LINEAR ||
                                                access->pattern->shape == SHAPE_ROWS),
                   .is_linear = op->size == 4 && access->pattern->shape == SHAPE_LINEAR,
                   .is_uniform = access->pattern->shape == SHAPE_UNIFORM};
    bool is_weighed = block->races->speculation->weighs_races;
    if (is_weighed)
        harmless_note(block, warp, &touch);
    if (op->pairing)
        touch.lanes = pair_load_and_use(block, warp, touch.lanes);
    if (touch.kind == TOUCH_READ && touch.is_uniform)
        touch.lanes = spokesmen(block, warp, touch.lanes);
    if (op->ordering.is_strong && block->clocks.threads &&
        !(op->kind == OP_ATOMIC && access->region->array && races_skip_tickets(block->races))) {
        touch_and_signal(block, warp, touch);
    } else if (op->kind == OP_STORE) {
        Lanes unlocking = signals_unlocking(&block->clocks, warp, access);
        touch.lanes &= ~unlocking;
        if (is_weighed && touch.kind == TOUCH_WRITE && (recorded || access->region->array)) {
            touch_lanes_as(block, warp, &touch, harmless_clamps(block, warp, &touch),
                           TOUCH_STRONG_WRITE);
            touch_lanes_as(block, warp, &touch, harmless_rewrites(block, warp, &touch),
                           TOUCH_REWRITE);
        }
        records_touch(block, warp, &touch);
        if (unlocking) {
            touch.lanes = unlocking;
            touch.kind = TOUCH_STRONG_WRITE;
            touch_and_signal(block, warp, touch);
        }
    } else if (op->kind != OP_LOAD || op->used_elements + 1 == 1 << op->element_count) {
        records_touch(block, warp, &touch);
    } else {
        touch.size = op->element_size;
        FOR_EACH_LANE (element, op->used_elements) {
            touch.offset = access->offset + (int64_t)element * op->element_size;
            records_touch(block, warp, &touch);
        }
    }
}

/* The copy engine's lanes all stand for the thread that asked for the copy. */
static void check_bulk_access(RaceBlock *block, Warp *warp, const Access *access,
                              Shadow *recorded) {
    static const int32_t no_deltas[WARP_SIZE];
    const Op *op = warp->now.op;
    FOR_EACH_LANE (lane, access->pattern->lanes) {
        records_touch(block, warp,
                      &(Touch){access->region, recorded, 1U << warp->bulk.lane,
                               access->offset + access->pattern->delta[lane], no_deltas, op->size,
                               path_site(&warp->now), .kind = kind_of(op)});
    }
}

/* A cluster's barrier, and the mbarriers that its blocks share, signal as if through one word. */
static void signal_in_cluster(RaceBlock *block, const Warp *warp, Lanes lanes, bool sends) {
    Region word = {.address = 4 * warp->block->cluster[0]->number, .space = SPACE_GLOBAL};
    if (sends)
        signals_fence(&block->clocks, warp, lanes, false);
    FOR_EACH_LANE (lane, block->clocks.threads ? lanes : 0)
        (sends ? signals_send : signals_observe)(&block->clocks, warp, lane, &word, 0);
}

static void synchronised(void *context, Warp *warp, Lanes lanes) {
    if (warp->now.op->offset == SYNC_CLUSTER_ARRIVE)
        signal_in_cluster(block_of(context, warp->block), warp, lanes, true);
}

static void accessed(void *context, Warp *warp, const Access *access) {
    RaceWorker *self = context;
    RaceBlock *block = block_of(self, warp->block);
    const Op *op = warp->now.op;
    Allocation *allocation = access->region->allocation;
    if (allocation) {
        Shadow *recorded = recorded_at(self->races, &self->targets[op->pattern], allocation);
        if (recorded && op->ordering.is_bulk)
            check_bulk_access(block, warp, access, recorded);
        else if (recorded || (op->ordering.is_strong && self->facts->signals))
            check_access(block, warp, access, recorded);
    } else if (access->region->block != warp->block || op->ordering.is_bulk) {
        if (op->ordering.is_mbarrier && !op->ordering.is_bulk) /* checks/async has the rest */
            signal_in_cluster(block, warp, access->pattern->lanes, true);
    } else {
        if (op->ordering.is_mbarrier && op->kind == OP_LOAD &&
            warp->worker->run->cluster_blocks > 1)
            signal_in_cluster(block, warp, access->pattern->lanes, false);
        if (block->stores_possible && block->phases &&
            phases_admit(block, warp, access, access->leads))
            phases_read(block, warp, access);
        else if (block->stores_possible)
            check_access(block, warp, access, NULL);
        if (op->ordering.is_async)
            async_copies_issue(&block->warps[warp->index].copies, warp, access);
    }
}

static bool accepts_series(void *context, const Warp *warp, const Access *access) {
    RaceBlock *block = block_of(context, warp->block);
    return access->region->array &&
           (!block->stores_possible || phases_admit(block, warp, access, true));
}

static void sampled(void *context, Warp *warp, Lanes lanes, const TextureTexels *texels) {
    static const int32_t no_deltas[WARP_SIZE];
    RaceWorker *self = context;
    Allocation *allocation = texels->allocation;
    Shadow *recorded = allocation ? recorded_at(self->races, &self->sampled, allocation) : NULL;
    if (!recorded)
        return;
    Region region = {allocation->address, allocation->size, allocation->bytes, SPACE_GLOBAL,
                     .allocation = allocation};
    bool is_store = warp->now.op->ptx->opcode == PTX_SUST;
    /* The old value is gone by now, so two stores get the benefit of the doubt. */
    Touch touch = {&region,
                   recorded,
                   .delta = no_deltas,
                   .size = texels->size,
                   .site = path_site(&warp->now),
                   .kind = is_store ? TOUCH_WRITE : TOUCH_READ,
                   .is_echo = is_store};
    FOR_EACH_LANE (lane, lanes) {
        for (unsigned i = 0; i < texels->count[lane]; i++) {
            touch.lanes = 1U << lane;
            touch.offset = (int64_t)texels->offsets[lane][i];
            records_touch(block_of(self, warp->block), warp, &touch);
        }
    }
}

static void complete_copy(void *block, Warp *warp, const AsyncCopy *copy, Lanes lanes) {
    records_touch(block, warp,
                  &(Touch){copy->region, .lanes = lanes, .delta = copy->offsets, .size = copy->size,
                           .site = copy->site, .kind = TOUCH_WRITE, .is_echo = true});
}

static void ordered(void *context, Warp *warp, Lanes lanes) {
    RaceBlock *block = block_of(context, warp->block);
    if (warp->now.op->kind == OP_FENCE)
        signals_fence(&block->clocks, warp, lanes, warp->now.op->ordering.block_scope);
    else
        async_copies_order(&block->warps[warp->index].copies, warp, lanes, complete_copy, block);
}

static void met(void *context, Warp *warp, const Meeting *meeting) {
    clocks_meet(&block_of(context, warp->block)->clocks, warp, meeting);
}

static void arrived(void *context, Warp *warp, unsigned barrier) {
    clocks_arrive(&block_of(context, warp->block)->clocks, warp, barrier);
}

static void releasing(void *context, Block *block, unsigned number) {
    RaceWorker *self = context;
    RaceBlock *own = block_of(self, block);
    const Barrier *barrier = &block->barriers[number];
    clocks_pass_barrier(&own->clocks, block, number);
    for (uint32_t i = 0; number == CLUSTER_BARRIER && i < block->warp_count; i++)
        signal_in_cluster(own, &block->warps[i], block->warps[i].alive, false);
    if (barrier->expected)
        return;
    own->interval++;
    own->barriers++;
    own->stores_possible = false;
    FOR_WAITING(warp, path, block, barrier) {
        own->stores_possible |= self->facts->ops[path->op->id].stores_follow;
    }
}

static RaceBlock *race_block_new(RaceWorker *self, const Block *block) {
    const Run *run = self->races->speculation->run;
    size_t words = run->shared_bytes / 4 + 1;
    RaceBlock *own = must_allocate(1, sizeof(RaceBlock) + block->warp_count * sizeof(RaceWarp));
    *own = (RaceBlock){self->races,
                       &self->scratch,
                       .tags = NEW(uint32_t, words),
                       .firsts = NEW(Record, words),
                       .cells = must_allocate_aligned(words * sizeof(Cell)),
                       .phases = phases_new(self->races->speculation, block)};
    for (uint32_t i = 0; i < block->warp_count; i++) {
        own->warps[i].first_touches = NEW(uint64_t, run->kernel->sites.count);
        own->warps[i].open_loads = NEW(OpenLoad, run->kernel->pairing_count + 1);
    }
    return own;
}

static void block_started(void *context, Block *block) {
    RaceWorker *self = context;
    if (block->slot == self->blocks.count)
        VECTOR_PUSH(self->blocks, race_block_new(self, block));
    RaceBlock *own = block_of(self, block);
    own->stores_possible = self->facts->stores_first;
    own->interval++;
    own->barriers = 0;
    for (uint32_t i = 0; i < block->warp_count; i++)
        own->warps[i].copies.pending.count = 0;
    clocks_start_block(&own->clocks, block, self->facts->signals ? &self->races->signals : NULL);
}

static void *worker_started(void *context, const Worker *worker) {
    Races *races = context;
    RaceWorker *self = must_allocate_aligned(sizeof(RaceWorker) +
                                             worker->run->kernel->pattern_count * sizeof(Target));
    *self = (RaceWorker){races, races->speculation->facts,
                         .scratch = {.pool = &races->speculation->checks->slabs}};
    return self;
}

static void worker_ended(void *context, const Worker *worker) {
    RaceWorker *self = context;
    VECTOR_EACH (block, worker->blocks) {
        RaceBlock *own = block_of(self, *block);
        for (uint32_t i = 0; i < (*block)->warp_count; i++) {
            free(own->warps[i].first_touches);
            free(own->warps[i].open_loads);
            VECTOR_FREE(own->warps[i].copies.pending);
        }
        clocks_free(&own->clocks);
        free(own->tags);
        free(own->firsts);
        free(own->cells);
        free(own->phases);
        free(own);
    }
    VECTOR_FREE(self->blocks);
    scratch_free(&self->scratch);
    free(self);
}

static void run_ended(void *context, const Run *run, bool stands) {
    (void)run, (void)stands;
    Races *races = context;
    shadows_free(&races->recorded);
    signals_free(&races->signals);
    map_free(&races->tickets);
    map_free(&races->clamped);
    free(races->lines);
    free(races);
}

Listener races_listener(Speculation *speculation) {
    static const Events events = {.run_ended = run_ended,
                                  .worker_started = worker_started,
                                  .worker_ended = worker_ended,
                                  .block_started = block_started,
                                  .accessed = accessed,
                                  .accepts_series = accepts_series,
                                  .sampled = sampled,
                                  .ordered = ordered,
                                  .synchronised = synchronised,
                                  .met = met,
                                  .arrived = arrived,
                                  .releasing = releasing};
    Races *races = NEW(Races, 1);
    *races = (Races){speculation, PTHREAD_MUTEX_INITIALIZER,
                     .recorded = {.record_bytes = sizeof(Shadow), .page_bytes = RECORD_PAGE_BYTES},
                     .lines = NEW(LineConduct, speculation->run->kernel->sites.count)};
    speculation->races = races;
    return (Listener){&events, races};
}
