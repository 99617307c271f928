/* Hands the machine's events to the taint's parts, and keeps its state for each block and frame. */
#include <string.h>

#include "checks/unset/taint.h"

static const Events events;

void taint_count(Tainter *self, Warp *warp, int change) {
    uint32_t *count = &taint_warp(self, warp)->tainted;
    bool was_watched = *count;
    *count += change;
    if (was_watched != (*count != 0))
        warp_watch(warp, &events, *count);
}

static bool has_unset(const Tainter *self, const Warp *warp, const Region *region) {
    return taint_owner(self, region)
        ->unset_bytes[region->array - warp->worker->run->kernel->shared.items];
}

OUT_OF_LINE void follow_access(Tainter *self, Warp *warp, const Access *access) {
    const Op *op = warp->now.op;
    const Region *region = access->region;
    if (op->kind == OP_USE)
        return;
    bool may_store_unset = op->kind == OP_STORE && warp->watchers;
    if (region->allocation) {
        UnsetState **state = &self->targets[op->pattern];
        if (!*state || (*state)->allocation != region->allocation)
            *state = unset_state(self->speculation->checks, region->allocation);
        if ((*state)->codes || may_store_unset)
            taint_access(self, warp, access, *state);
    } else if (region->array) {
        if (has_unset(self, warp, region) || may_store_unset)
            taint_access(self, warp, access, NULL);
        if (op->ordering.is_async) {
            const AsyncCopy *copy =
                async_copies_issue(&taint_warp(self, warp)->copies, warp, access);
            taint_recode_copy(self, warp, copy, copy->lanes, BYTE_SET, BYTE_IN_FLIGHT);
        }
    }
    if (self->speculation->racy_loads.stage == RACY_LOADS_SOUGHT)
        return;
    if (op->kind == OP_LOAD)
        taint_racy_load(self, warp, access);
    else if (op->kind == OP_STORE || op->kind == OP_ATOMIC)
        taint_racy_write(self, warp, access->pattern->lanes, access);
}

/* Mostly a warp with no taint touches memory with none. */
static void accessed(void *context, Warp *warp, const Access *access) {
    Tainter *self = context;
    const Op *op = warp->now.op;
    const Region *region = access->region;
    const UnsetState *state = self->targets[op->pattern];
    bool is_clean = region->array
                        ? !has_unset(self, warp, region) && !op->ordering.is_async
                        : state && state->allocation == region->allocation && !state->codes;
    if (!is_clean || warp->watchers || self->speculation->racy_loads.stage != RACY_LOADS_SOUGHT)
        follow_access(self, warp, access);
}

static bool accepts_series(void *context, const Warp *warp, const Access *access) {
    return access->region->array && !has_unset(context, warp, access->region);
}

static void sampled(void *context, Warp *warp, Lanes lanes, const TextureTexels *texels) {
    if (!texels->allocation)
        return;
    if (warp->now.op->ptx->opcode == PTX_SUST)
        taint_racy_write(context, warp, lanes, NULL);
    taint_sample(context, warp, lanes, texels);
}

static void allocated(void *context, Warp *warp, Allocation *allocation) {
    (void)warp;
    unset_mark(((Tainter *)context)->speculation->checks, allocation, 0, allocation->size, true);
}

static void complete_copy(void *self, Warp *warp, const AsyncCopy *copy, Lanes lanes) {
    taint_recode_copy(self, warp, copy, lanes, BYTE_IN_FLIGHT, BYTE_SET);
}

static void ordered(void *self, Warp *warp, Lanes lanes) {
    if (warp->now.op->kind != OP_FENCE)
        async_copies_order(&taint_warp(self, warp)->copies, warp, lanes, complete_copy, self);
}

static void releasing(void *self, Block *block, unsigned number) {
    TaintBlock *own = taint_block(self, block->warps);
    if (block->barriers[number].expected || own->barriers++)
        return;
    own->absent = dim3_product(block->warps->worker->run->launch->block);
    for (uint32_t i = 0; i < block->warp_count; i++)
        own->absent -= __builtin_popcount(block->warps[i].alive);
}

static void entered(void *context, Warp *warp, const Frame *frame) {
    Tainter *self = context;
    if (frame->slot == self->frames.count)
        VECTOR_PUSH(self->frames, (TaintFrame){0});
    if (frame->routine->unset.count)
        taint_enter(self, warp, frame);
    if (frame->routine->stack_bytes)
        taint_stack_enter(self, warp, frame);
}

static void block_started(void *context, Block *block) {
    Tainter *self = context;
    const Run *run = self->speculation->run;
    if (block->slot == self->blocks.count) {
        TaintBlock *fresh =
            must_allocate(1, sizeof(TaintBlock) + block->warp_count * sizeof(TaintWarp));
        fresh->unset_bytes = must_allocate_aligned(run->kernel->shared.count * sizeof(uint32_t));
        fresh->shared_codes = must_allocate_aligned(run->shared_bytes);
        VECTOR_PUSH(self->blocks, fresh);
    }
    TaintBlock *own = self->blocks.items[block->slot];
    own->barriers = own->absent = 0;
    memset(own->shared_codes, BYTE_UNSET, run->shared_bytes);
    for (size_t i = 0; i < run->kernel->shared.count; i++)
        own->unset_bytes[i] = block->arrays[i].size;
    if (run->kernel->shared.items[0].is_reserved) {
        memset(own->shared_codes, BYTE_SET, block->arrays[0].size);
        own->unset_bytes[0] = 0;
    }
    for (TaintWarp *warp = own->warps; warp < own->warps + block->warp_count; warp++) {
        warp->copies.pending.count = 0;
        warp->tainted = warp->detouring = warp->steered = 0;
        if (warp->last_stores.count)
            map_free(&warp->last_stores);
    }
}

static void *worker_started(void *context, const Worker *worker) {
    size_t patterns = worker->run->kernel->pattern_count;
    Tainter *self = must_allocate_aligned(sizeof(Tainter) + patterns * sizeof(UnsetState *));
    self->speculation = context;
    return self;
}

static void worker_ended(void *context, const Worker *worker) {
    Tainter *self = context;
    VECTOR_EACH (block, worker->blocks) {
        TaintBlock *own = self->blocks.items[(*block)->slot];
        for (TaintWarp *warp = own->warps; warp < own->warps + (*block)->warp_count; warp++) {
            free(warp->detours);
            free(warp->stack_codes);
            VECTOR_FREE(warp->copies.pending);
            map_free(&warp->last_stores);
        }
        free(own->unset_bytes);
        free(own->shared_codes);
        free(own);
    }
    VECTOR_EACH (frame, self->frames) {
        for (uint32_t i = 0; i < frame->count; i++)
            free(frame->registers[i]);
        free(frame->registers);
    }
    VECTOR_FREE(self->blocks);
    VECTOR_FREE(self->frames);
    free(self);
}

static const Events events = {.worker_started = worker_started,
                              .worker_ended = worker_ended,
                              .block_started = block_started,
                              .entered = entered,
                              .left = taint_leave,
                              .step = taint_step,
                              .passed = taint_pass,
                              .accessed = accessed,
                              .accepts_series = accepts_series,
                              .stack_accessed = taint_stack_access,
                              .printed = taint_print,
                              .sampled = sampled,
                              .allocated = allocated,
                              .ordered = ordered,
                              .met = taint_meet,
                              .releasing = releasing};

Listener taint_listener(Speculation *speculation) {
    return (Listener){&events, speculation};
}
