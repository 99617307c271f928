/* Works out how long each block would take alone on the card.
 *
 * A warp issues in order, but ptxas has sorted the instructions between two real branches so that
 * each starts as soon as its operands are there. So within such a window time follows the data, and
 * the next window opens when the last instruction has been issued. */
#include "estimate/follower.h"

#include <math.h>
#include <string.h>

#include "card/occupancy.h"
#include "estimate/model.h"

/* A cycle of the tensor cores takes the emulator as long as so many plain instructions. */
enum { MATRIX_EFFORT = 20 };

static Ready later(Ready a, Ready b) {
    return b.time > a.time ? b : a;
}

static void shape_work(Follower *self) {
    const Launch *launch = self->launch;
    const KernelInfo *info = kernel_info(launch->kernel);
    size_t threads = dim3_product(launch->block);
    size_t shared = info->shared_bytes + launch->dynamic_shared_bytes;
    Occupancy occupancy = card_occupancy(threads, info->registers, shared);
    self->work = (Work){.kernel = launch->kernel,
                        .blocks = (double)dim3_product(launch->grid),
                        .warps_a_block = ceil((double)threads / WARP_SIZE),
                        .resident = occupancy.blocks ? occupancy.blocks : 1,
                        .limited_by = occupancy.limit,
                        .lines = NEW(LineWork, launch->kernel->sites.count)};
}

static void run_started(void *context, const Run *run) {
    /* L1 is what shared memory leaves of their common store, which is this much larger than it. */
    enum { LEAST_L1_BYTES = 28 << 10 };
    Follower *self = context;
    *self = (Follower){self->launch, self->plan, .caches = self->caches};
    shape_work(self);
    const Work *work = &self->work;
    double together = fmin((double)work->resident, ceil(work->blocks / card.multiprocessors));
    double shared = together * (run->shared_bytes + card.shared_reserved);
    double l1_bytes = LEAST_L1_BYTES + fmax(card.shared_per_multiprocessor - shared, 0);
    double warps = together * work->warps_a_block;
    self->seat_count = (size_t)fmin(together * card.multiprocessors, work->blocks);
    caches_start_launch(self->caches, l1_bytes, warps, together,
                        (double)self->seat_count * work->warps_a_block);
    double stacks = warps * WARP_SIZE * (double)run->kernel->info.stack_bytes;
    self->local_misses = stacks > l1_bytes ? 1 - l1_bytes / stacks : 0;
    if (run->kernel->info.stack_bytes)
        self->stacks = caches_stacks(self->caches, stacks * card.multiprocessors);
    self->first_epoch = self->caches->epoch;
    self->seats = NEW(double, self->seat_count);
    self->flows = NEW(Flow, run->kernel->op_count);
    self->delays = NEW(Delay, run->kernel->op_count);
    self->shapes = NEW(Spread, run->kernel->pattern_count);
}

static BlockClock *block_clock_new(const Follower *self, const Block *block) {
    BlockClock *clock =
        must_allocate(1, sizeof(BlockClock) + block->warp_count * sizeof(WarpClock));
    Ready *registers = NEW(Ready, (size_t)block->warp_count * self->plan->register_count);
    for (size_t i = 0; i < block->warp_count; i++)
        clock->warps[i].registers = registers + i * self->plan->register_count;
    return clock;
}

static void set_clock(Follower *self, WarpClock *warp, double time) {
    self->caches->warp_cycles += time - warp->clock;
    warp->clock = warp->floor = time;
    warp->rounds = 0;
}

static void block_started(void *context, Block *block) {
    /* No result of the slot's last block is so late. */
    enum { GAP = 1 << 20 };
    Follower *self = context;
    if (block->slot == self->blocks.count)
        VECTOR_PUSH(self->blocks, block_clock_new(self, block));
    if (block->number != self->next_number) {
        caches_skip(self->caches);
        memset(self->seats, 0, self->seat_count * sizeof *self->seats);
        self->in_stretch = 0;
    }
    self->next_number = block->number + 1;
    BlockClock *clock = self->blocks.items[block->slot];
    clock->start = clock->phase_start = ceil(clock->phase_start) + GAP;
    clock->seat = self->in_stretch++ % self->seat_count;
    clock->on_card = self->seats[clock->seat] - clock->start;
    caches_start_block(self->caches, clock->seat % card.multiprocessors);
    for (WarpClock *warp = clock->warps; warp < clock->warps + block->warp_count; warp++) {
        warp->clock = clock->start;
        set_clock(self, warp, clock->start);
    }
    self->effort += (uint64_t)block->warp_count * WARP_SIZE;
}

/* Between two barriers, a block's warps also wait for each other's turns at the units. */
static double end_phase(BlockClock *clock, const Block *block) {
    double latest = clock->phase_start;
    for (uint32_t i = 0; i < block->warp_count; i++)
        latest = fmax(latest, clock->warps[i].clock);
    double busy = 0;
    for (Unit unit = 0; unit < (Unit)OWN_UNITS; unit++)
        busy = fmax(busy, clock->demand[unit]);
    clock->issue += clock->demand[UNIT_ISSUE];
    memset(clock->demand, 0, sizeof clock->demand);
    return clock->phase_start +
           model_queue(latest - clock->phase_start, busy / block->warp_count, block->warp_count);
}

static void releasing(void *context, Block *block, unsigned barrier) {
    Follower *self = context;
    BlockClock *clock = self->blocks.items[block->slot];
    clock->phase_start = end_phase(clock, block) + card.barrier_latency;
    for (uint32_t i = 0; i < block->warp_count; i++)
        if (block->barriers[barrier].arrived[i])
            set_clock(self, &clock->warps[i], clock->phase_start);
}

static void block_ended(void *context, Block *block) {
    Follower *self = context;
    BlockClock *clock = self->blocks.items[block->slot];
    clock->phase_start = end_phase(clock, block);
    double cycles = clock->phase_start - clock->start;
    self->seats[clock->seat] += cycles + card.small_block_latency;
    self->work.block_cycles += cycles;
    self->work.longest_block = fmax(self->work.longest_block, cycles);
    self->work.most_issue = fmax(self->work.most_issue, clock->issue);
    clock->issue = 0;
    self->blocks_run++;
}

/* Some memory is further away than other, and of several misses a warp waits for the slowest. */
static double slowest_miss(WarpClock *warp, double time, uint32_t misses) {
    enum { WARP_BITS = 5 };
    if (time > warp->first_missed + card.l2_latency) {
        warp->first_missed = time;
        warp->misses = 0;
    }
    warp->misses += misses;
    double doublings = 31 - __builtin_clz(2 * warp->misses - 1);
    return (card.scattered_latency - card.memory_latency) * fmin(doublings / WARP_BITS, 1);
}

/* For all but arithmetic. Returns when its result is there, and may move `issue` later. */
static Ready time_access(Follower *self, WarpClock *warp, const Step *step, Ready *issue,
                         Ready result) {
    const Op *op = step->op;
    Delay *delay = &self->delays[op->id];
    if (op->kind == OP_ASYNC_COMMIT) {
        memmove(warp->groups + 1, warp->groups, sizeof warp->groups - sizeof *warp->groups);
        warp->groups[0] = warp->copies;
    } else if (op->kind == OP_ASYNC_WAIT) {
        *issue = later(*issue, warp->groups[op->size < ASYNC_GROUPS ? op->size : ASYNC_GROUPS - 1]);
        warp->stores[ALIAS_SHARED] = later(warp->stores[ALIAS_SHARED], *issue);
    } else if (op->kind == OP_FENCE) {
        *issue = later(*issue, warp->stores[ALIAS_GLOBAL]);
        issue->time += op->ordering.block_scope ? card.shared_latency : card.fence_latency;
        warp->stores[ALIAS_GLOBAL] = *issue;
    }
    if (step->alias)
        *issue = later(*issue, warp->stores[step->alias]);
    if (step->alias && op->kind != OP_LOAD)
        warp->stores[step->alias] = *issue;
    if (delay->misses && op->kind != OP_STORE)
        delay->latency += slowest_miss(warp, issue->time, delay->misses);
    result.time = fmax(issue->time + step->cost.latency + delay->latency, delay->not_before);
    result.is_memory = result.time - issue->time > card.l2_latency / 2;
    *delay = (Delay){0};
    return result;
}

static void time_steps(Follower *self, WarpClock *clock, const BasicBlock *block,
                       const Warp *warp) {
    Ready *registers = clock->registers + block->registers;
    for (const Step *step = block->first; step <= block->last; step++) {
        const Op *op = step->op;
        Ready own = {clock->floor, step_site(step, warp), false};
        if (step->is_issued && step->alias != ALIAS_GLOBAL &&
            clock->issued[clock->oldest] > own.time)
            own.time = clock->issued[clock->oldest];
        Ready issue = own;
        for (uint32_t i = 0; i <= op->in_count; i++)
            issue = later(issue, registers[op->in[i]]);
        Ready result = issue.is_memory ? issue : own;
        result.time = issue.time + step->cost.latency;
        if (op->ordering.is_async) {
            clock->copies = later(clock->copies, issue);
            continue;
        }
        if (!step->is_plain)
            result = time_access(self, clock, step, &issue, own);
        for (uint32_t i = 0; i < op->out_count; i++)
            registers[op->out[i]] = result;
        double time = clock->clock + step->cost.instructions * block->pace;
        if (step->cost.is_fenced)
            clock->floor = issue.time = fmax(issue.time, clock->clock) + step->cost.latency;
        if (step->is_issued) {
            time = issue.time > time ? issue.time : time;
            clock->issued[clock->oldest] = time;
            clock->oldest = clock->oldest + 1 < LOOKAHEAD ? clock->oldest + 1 : 0;
        }
        self->work.lines[issue.site].stalls += time - clock->clock;
        clock->clock = time;
    }
}

/* A predicated access takes its turn at L1 even if no lane wants it. */
static void skip_accesses(Follower *self, const Warp *warp, const BasicBlock *block, Lanes taken) {
    const Op *end = block->last->op;
    if (taken != (end->target > end->next ? warp->now.lanes : 0))
        return;
    double cycles = block->skipped_accesses * card.shared_cycles;
    self->work.lines[step_site(block->last, warp)].cycles[CAUSE_DIVERGENCE][UNIT_L1] += cycles;
    self->blocks.items[warp->block->slot]->demand[UNIT_L1] += cycles;
}

static void flowed(void *context, Warp *warp, Lanes taken) {
    Follower *self = context;
    const Op *end = warp->now.op;
    const BasicBlock *block = &self->plan->blocks[end->id];
    BlockClock *owner = self->blocks.items[warp->block->slot];
    WarpClock *clock = &owner->warps[warp->index];
    Flow *flow = &self->flows[end->id];
    flow->runs++;
    flow->lanes += __builtin_popcount(warp->now.lanes);
    flow->width += __builtin_popcount(warp->alive);
    flow->caller_site = warp->now.frame->site;
    self->effort += end->cost + 1 + (uint64_t)(MATRIX_EFFORT * block->demand[UNIT_MATRIX]);
    for (Unit unit = 0; unit < (Unit)OWN_UNITS; unit++)
        owner->demand[unit] += block->demand[unit];

    if (block->forgets)
        self->kept.count = 0;
    if (block->skipped_accesses)
        skip_accesses(self, warp, block, taken);
    if (block->last->cost.unit == UNIT_MATCH)
        traffic_matching(self, warp);
    double before = clock->clock;
    time_steps(self, clock, block, warp);
    self->caches->warp_cycles += clock->clock - before;
    if (block->window && ++clock->rounds >= block->window)
        set_clock(self, clock, clock->clock + block->branch_cycles);
}

static bool accepts_series(void *context, const Warp *warp, const Access *access) {
    (void)context, (void)warp;
    return access->region->array;
}

static void run_ended(void *context, const Run *run, bool stands) {
    (void)run;
    Follower *self = context;
    if (stands)
        totals_settle(self);
    else
        free(self->work.lines);
    VECTOR_EACH (block, self->blocks) {
        free((*block)->warps[0].registers);
        free(*block);
    }
    VECTOR_FREE(self->blocks);
    VECTOR_FREE(self->hot);
    map_free(&self->hot_by_line);
    free(self->seats);
    free(self->flows);
    free(self->delays);
    free(self->shapes);
}

Listener follower_listener(Follower *follower, const Launch *launch, const Plan *plan,
                           Caches *caches) {
    static const Events events = {.needs_order = true,
                                  .run_started = run_started,
                                  .run_ended = run_ended,
                                  .block_started = block_started,
                                  .block_ended = block_ended,
                                  .flowed = flowed,
                                  .accessed = traffic_accessed,
                                  .accepts_series = accepts_series,
                                  .stack_accessed = traffic_stack_accessed,
                                  .sampled = traffic_sampled,
                                  .releasing = releasing};
    *follower = (Follower){launch, plan, .caches = caches};
    return (Listener){&events, follower};
}
