/* Prices each request to memory: its passes through L1 or the banks, and what it sends further. */
#include <math.h>

#include "checks/counters/geometry.h"
#include "estimate/follower.h"

/* One request, while it is being priced. */
typedef struct {
    Follower *follower;
    const Op *op;
    BlockClock *block;

    LineWork *line;
    uint32_t site;
    Delay *delay;
    LineUse use;
    double cycles;
} Pricing;

static Pricing begin(Follower *self, const Warp *warp) {
    const Op *op = warp->now.op;
    BlockClock *block = self->blocks.items[warp->block->slot];
    uint32_t site = step_site(&self->plan->steps[op->id], warp);
    return (Pricing){self,
                     op,
                     block,
                     &self->work.lines[site],
                     site,
                     &self->delays[op->id],
                     {.multiprocessor = block->seat % card.multiprocessors,
                      .now = block->warps[warp->index].floor + block->on_card},
                     0};
}

static void charge(Pricing *request, Cause cause, Unit unit, double cycles) {
    request->line->cycles[cause][unit] += cycles;
    if (unit < (Unit)OWN_UNITS) {
        request->block->demand[unit] += cycles;
        request->cycles += unit == UNIT_L1 ? cycles : 0;
    }
}

/* From the cost of a lone sector to that of a whole line. */
static double by_sectors(unsigned sectors, double lone, double whole) {
    return lone + (whole - lone) * (__builtin_popcount(sectors) - 1) / (LINE_SECTORS - 1);
}

static void charge_service(Pricing *request, const Service *service, Cause cause, bool is_store) {
    double hertz = card.hertz;
    Cause in_cache = cause == CAUSE_MEMORY ? CAUSE_CACHE : cause;
    Delay *delay = request->delay;
    delay->latency = fmax(delay->latency, service->latency);
    delay->misses += service->fetched > 0;
    if (service->not_before > 0)
        delay->not_before = fmax(delay->not_before, service->not_before - request->block->on_card);
    if (!service->from_l2)
        return;
    unsigned sectors = service->from_l2;
    charge(request, in_cache, UNIT_PORT,
           is_store ? by_sectors(sectors, card.port_write_sector, card.port_write_line)
                    : by_sectors(sectors, card.port_read_sector, card.port_read_line));
    double lone = 1 / (is_store ? card.l2_scattered_writes : card.l2_scattered_reads);
    double whole = LINE_BYTES / (is_store ? card.l2_write_rate : card.l2_read_rate);
    if (request->op->kind == OP_ATOMIC)
        lone = 1 / card.scattered_atomics, whole = 1 / card.line_atomics;
    charge(request, in_cache, UNIT_L2, hertz * by_sectors(sectors, lone, whole));
    double seconds = (service->fetched - service->lone) * GRANULE_BYTES / card.memory_read_rate +
                     service->lone / card.memory_scattered_reads +
                     service->written_back * GRANULE_BYTES / card.memory_write_rate;
    charge(request, cause, UNIT_MEMORY, hertz * seconds);
    request->follower->fetched += service->fetched;
    request->follower->written_back += service->written_back;
}

static void serve_line(Pricing *request, Cause cause, bool is_store) {
    Caches *caches = request->follower->caches;
    MemoryKind kind = request->use.buffer->allocation->kind;
    const Op *op = request->op;
    request->follower->effort += 2;
    Service service = is_store ? caches_store(caches, &request->use, op->kind == OP_ATOMIC)
                               : caches_load(caches, &request->use,
                                             op->ordering.is_volatile || op->ordering.is_strong);
    if (kind == MEMORY_PINNED || kind == MEMORY_REGISTERED) {
        double bytes = SECTOR_BYTES * __builtin_popcount(service.from_l2);
        charge(request, is_store ? CAUSE_PAGEABLE : CAUSE_LINK, UNIT_LINK,
               bytes * card.hertz / card.mapped_rate);
        service.fetched = service.lone = service.written_back = 0;
    }
    charge_service(request, &service, cause, is_store);
}

static void add_sector(Spread *spread, int64_t sector) {
    int32_t line = (int32_t)(sector >> 2);
    uint32_t i = spread->count;
    while (i > 0 && spread->lines[i - 1] != line)
        i--;
    if (i == 0) {
        i = ++spread->count;
        spread->lines[i - 1] = line;
        spread->masks[i - 1] = 0;
    }
    spread->sectors += !(spread->masks[i - 1] >> (sector & 3) & 1);
    spread->masks[i - 1] |= 1 << (sector & 3);
}

/* The lines and banks of a request, which are mostly those of its last. */
static const Spread *spread_of(Follower *self, const Op *op, const Access *access, uint32_t size) {
    const Pattern *pattern = access->pattern;
    bool is_shared = access->region->array;
    uint64_t offset =
        is_shared ? access->region->address + access->offset : (uint64_t)access->offset;
    uint32_t skew = offset % (is_shared ? 4 : LINE_BYTES);
    uint64_t key = (uint64_t)pattern->generation << 24 | is_shared << 16 | size << 8 | skew;
    Spread *spread = &self->shapes[op->pattern];
    if (spread->key == key)
        return spread;
    spread->key = key;
    spread->count = spread->sectors = 0;
    FOR_EACH_LANE (lane, is_shared ? 0 : pattern->lanes)
        add_sector(spread, ((int64_t)pattern->delta[lane] + skew) >> 5);
    spread->passes = pattern->shape == SHAPE_UNIFORM
                         ? 0
                         : geometry_conflicts(pattern, offset, size, op->kind == OP_STORE);
    self->effort += 16;
    return spread;
}

/* The lanes that are the first at their address. */
static Lanes first_comers(const Pattern *pattern, Lanes lanes) {
    Lanes firsts = 0;
    while (lanes) {
        int32_t delta = pattern->delta[__builtin_ctz(lanes)];
        Lanes same = 0;
        FOR_LANES (lane)
            same |= (Lanes)(pattern->delta[lane] == delta) << lane;
        firsts |= lanes & -lanes;
        lanes &= ~same;
    }
    return firsts;
}

/* The most lanes that share one address. */
static unsigned most_alike(const Pattern *pattern) {
    if (pattern->shape == SHAPE_UNIFORM)
        return __builtin_popcount(pattern->lanes);
    unsigned turns = 0;
    for (Lanes rest = pattern->lanes; rest; turns++)
        rest &= ~first_comers(pattern, rest);
    return turns;
}

static bool is_float(const Op *op) {
    return op->ptx->types[0] >= TYPE_F16;
}

/* An increment is counted for all the lanes that share its address in one step. */
static bool is_increment(const Warp *warp) {
    const Op *op = warp->now.op;
    const RegisterInfo *amount = &warp->now.frame->routine->registers.items[op->in[1]];
    return !is_float(op) && op->size == 4 && ptx_has(op->ptx, MOD_ADD) && amount->is_constant &&
           amount->value == 1 && !op->used_elements;
}

static void shared_atomic(Pricing *request, const Warp *warp, const Access *access) {
    const Op *op = request->op;
    const Spread *spread = spread_of(request->follower, op, access, op->size);
    bool loops = is_float(op) || (op->size == 8 && ptx_has(op->ptx, MOD_ADD));
    bool is_one_step = request->follower->plan->steps[op->id].is_aggregated || is_increment(warp);
    double clashes = is_one_step ? 0 : most_alike(access->pattern) - 1;
    /* A loop of compare-and-swap also loses to the block's other warps, which want the same words.
     */
    if (loops) {
        enum { LOOP_INSTRUCTIONS = 6 };
        clashes *= 1 + (warp->block->warp_count - 1) * clashes / WARP_SIZE;
        charge(request, CAUSE_SHARED_ATOMICS, UNIT_ISSUE,
               (1 + clashes) * LOOP_INSTRUCTIONS / SCHEDULERS);
    }
    double alone = loops ? card.shared_float_atomic_cycles : card.shared_integer_atomic_cycles;
    double clash = loops ? card.shared_float_clash_cycles : card.shared_integer_clash_cycles;
    charge(request, CAUSE_SHARED_ATOMICS, UNIT_L1, alone * (1 + spread->passes));
    charge(request, CAUSE_CONTENTION, UNIT_L1, clashes * clash);
    request->delay->latency = request->cycles + (loops ? (1 + clashes) * card.shared_latency : 0);
}

static double wide_passes(const Access *access, uint32_t size) {
    if (size <= 4)
        return card.shared_cycles;
    if (access->pattern->shape == SHAPE_UNIFORM || access->pattern->shape == SHAPE_BROADCASTS)
        return fmax(card.shared_cycles, card.shared_broadcast_cycles * size / 16);
    double bytes = fmin(__builtin_popcount(access->pattern->lanes) * size,
                        (double)access->pattern->high - access->pattern->low + size);
    return fmax(card.shared_broadcast_cycles * size / 16, ceil(bytes / LINE_BYTES));
}

static void shared_access(Pricing *request, const Access *access) {
    const Op *op = request->op;
    uint32_t size = op->space == SPACE_SHARED ? op->counted_size : op->size;
    double count = (size > 0) + (access->leads ? op->series.counted : 0);
    if (!size)
        return;
    double conflicts = spread_of(request->follower, op, access, size)->passes;
    charge(request, CAUSE_SHARED, UNIT_L1, count * wide_passes(access, size));
    charge(request, CAUSE_CONFLICTS, UNIT_L1, count * conflicts);
    request->cycles /= count;
    request->delay->latency = 2 * conflicts + (op->space == SPACE_SHARED ? 0 : card.shared_latency);
}

/* Constant memory serves one address at a time. */
static void constant_access(Pricing *request, const Access *access) {
    const Pattern *pattern = access->pattern;
    if (!request->follower->plan->steps[request->op->id].is_issued)
        return;
    unsigned addresses = __builtin_popcount(first_comers(pattern, pattern->lanes));
    charge(request, CAUSE_CONSTANT, UNIT_CONSTANT, addresses * card.constant_cycles);
    request->delay->latency = (addresses - 1) * card.constant_cycles;
}

/* So many neighbouring lines lie in one slice of L2, and share its adder. */
static void heat_line(Pricing *request, double cycles) {
    enum { SLICE_LINES = 4 };
    Follower *self = request->follower;
    uint64_t key =
        (uint64_t)request->use.buffer->allocation->id << 40 | request->use.line / SLICE_LINES;
    uint64_t *known = map_slot(&self->hot_by_line, key);
    if (!*known) {
        VECTOR_PUSH(self->hot, (HotLine){.first_epoch = self->caches->epoch});
        *known = self->hot.count;
    }
    HotLine *hot = &self->hot.items[*known - 1];
    hot->cycles += cycles;
    hot->site = request->site;
    hot->is_shared_widely |= hot->first_epoch != self->caches->epoch;
}

/* L2 takes a line's atomics one request at a time, and those on one address one lane at a time. */
static void global_atomic(Pricing *request, const Access *access, const Spread *spread,
                          uint32_t i) {
    const Op *op = request->op;
    const Pattern *pattern = access->pattern;
    double each = is_float(op) ? card.float_atomic_cycles : card.integer_atomic_cycles;
    double whole = is_float(op) ? card.float_line_atomic_cycles : card.integer_line_atomic_cycles;
    int64_t start = (int64_t)spread->lines[i] * LINE_BYTES - access->offset % LINE_BYTES;
    Lanes rest = 0;
    FOR_LANES (lane)
        rest |= (Lanes)((uint32_t)(pattern->delta[lane] - start) < LINE_BYTES) << lane;
    rest &= pattern->lanes;
    double cycles = 0;
    if (pattern->shape == SHAPE_UNIFORM) {
        cycles =
            each *
            (request->follower->plan->steps[op->id].is_aggregated ? 1 : __builtin_popcount(rest));
        rest = 0;
    }
    while (rest) {
        Lanes turn = rest & (rest - 1) ? first_comers(pattern, rest) : rest;
        unsigned sectors = 0;
        FOR_EACH_LANE (lane, turn)
            sectors |= 1u << (pattern->delta[lane] - start) / SECTOR_BYTES;
        cycles += by_sectors(sectors, each, fmax(each, whole));
        rest &= ~turn;
    }
    heat_line(request, cycles);
    serve_line(request, CAUSE_ATOMICS, true);
    request->delay->latency = fmax(request->delay->latency, card.atomic_latency);
}

static void global_access(Pricing *request, const Access *access) {
    const Op *op = request->op;
    Follower *self = request->follower;
    const Spread *spread = spread_of(self, op, access, op->size);
    Buffer *buffer = request->use.buffer = caches_buffer(self->caches, access->region->allocation);
    bool is_store = op->kind == OP_STORE;
    double bytes = __builtin_popcount(access->pattern->lanes) * op->size;
    bool wastes = spread->sectors >= 2 * ceil(bytes / SECTOR_BYTES) && spread->sectors > 2;
    Cause cause = op->kind == OP_ATOMIC ? CAUSE_ATOMICS
                  : !wastes             ? CAUSE_MEMORY
                  : is_store            ? CAUSE_UNCOALESCED_STORES
                                        : CAUSE_UNCOALESCED_LOADS;
    buffer->is_read |= !is_store;
    buffer->is_written |= is_store || op->kind == OP_ATOMIC;
    buffer->stored_bytes += is_store ? bytes : 0;
    self->work.loaded_bytes += is_store ? 0 : fmin(bytes, spread->sectors * SECTOR_BYTES);
    double passes = fmax(wide_passes(access, op->size) + spread->passes,
                         access->pattern->shape == SHAPE_UNIFORM ? 0 : card.l1_cycles);
    charge(request, cause == CAUSE_MEMORY ? CAUSE_CACHE : cause, UNIT_L1,
           fmax(passes, spread->count * card.l1_line_cycles));
    for (uint32_t i = 0; i < spread->count; i++) {
        request->use.line = access->offset / LINE_BYTES + spread->lines[i];
        request->use.sectors = spread->masks[i];
        if (op->kind == OP_ATOMIC)
            global_atomic(request, access, spread, i);
        else
            serve_line(request, cause, is_store);
    }
    if (request->delay->latency < card.memory_latency)
        request->delay->latency += 2 * fmax(request->cycles - card.l1_cycles, 0);
}

static void keep_if_costliest(const Pricing *request, const Access *access) {
    Request *kept = &request->line->costliest;
    const Region *region = access->region;
    if (request->cycles <= kept->cycles)
        return;
    *kept = (Request){.cycles = request->cycles,
                      .is_shared = region->array,
                      .is_store = request->op->kind != OP_LOAD && request->op->kind != OP_LOAD_PART,
                      .size = request->op->size,
                      .lanes = access->pattern->lanes,
                      .array = region->array ? region->array->name : region->allocation->name};
    FOR_LANES (lane)
        kept->offsets[lane] = access->offset + access->pattern->delta[lane] +
                              (region->array ? region->array->offset : 0);
}

static bool is_in_registers(KeptLoads *kept, const Access *access) {
    uint64_t place = hash_mix(access->region->address + access->offset, access->pattern->span);
    for (size_t i = 0; i < kept->count && i < MOST_KEPT; i++)
        if (kept->places[i] == place)
            return true;
    kept->places[kept->count++ % MOST_KEPT] = place;
    return false;
}

void traffic_accessed(void *context, Warp *warp, const Access *access) {
    Follower *self = context;
    const Region *region = access->region;
    if (warp->now.op->kind == OP_USE || (!region->array && !region->allocation))
        return;
    if (self->plan->steps[warp->now.op->id].is_kept && is_in_registers(&self->kept, access))
        return;
    Pricing request = begin(self, warp);
    if (region->array && request.op->kind == OP_ATOMIC)
        shared_atomic(&request, warp, access);
    else if (region->array)
        shared_access(&request, access);
    else if (region->space == SPACE_CONST)
        constant_access(&request, access);
    else
        global_access(&request, access);
    keep_if_costliest(&request, access);
}

/* Half are loads and half stores, which go through to L2. */
void traffic_spills(const Follower *self, double rows, double cycles[UNITS]) {
    double stores = rows / 2, misses = rows / 2 * self->local_misses;
    cycles[UNIT_L1] += rows * card.l1_cycles;
    cycles[UNIT_PORT] += misses * card.port_read_line + stores * card.port_write_line;
    cycles[UNIT_L2] +=
        card.hertz * LINE_BYTES * (misses / card.l2_read_rate + stores / card.l2_write_rate);
}

/* A line of local memory holds the same word of each of a warp's lanes. */
void traffic_stack_accessed(void *context, Warp *warp, const StackAccess *access) {
    Follower *self = context;
    if (!self->stacks)
        return; /* ptxas found registers for it */
    Pricing request = begin(self, warp);
    bool is_store = request.op->kind == OP_STORE;
    uint64_t words = (self->work.kernel->info.stack_bytes + 3) / 4;
    uint64_t first = (request.block->seat * warp->block->warp_count + warp->index) * words;
    uint64_t lines = self->stacks->allocation->size / LINE_BYTES + 1;
    Spread spread = {0};
    FOR_EACH_LANE (lane, access->lanes)
        add_sector(
            &spread,
            (int64_t)(access->offsets[access->is_uniform ? (unsigned)__builtin_ctz(access->lanes)
                                                         : lane] /
                      4) *
                    LINE_SECTORS +
                lane / 8);
    request.use.buffer = self->stacks;
    self->stacks->stored_bytes += is_store ? __builtin_popcount(access->lanes) * access->size : 0;
    for (uint32_t word = 0; 4 * word < access->size; word++) {
        charge(&request, CAUSE_LOCAL, UNIT_L1,
               fmax(card.l1_cycles, spread.count * card.l1_line_cycles));
        for (uint32_t i = 0; i < spread.count; i++) {
            request.use.line = (first + spread.lines[i] + word) % lines;
            request.use.sectors = spread.masks[i];
            serve_line(&request, CAUSE_LOCAL, is_store);
        }
    }
}

/* A lane's texels lie side by side, so its first and its last stand for all. */
void traffic_sampled(void *context, Warp *warp, Lanes lanes, const TextureTexels *texels) {
    Follower *self = context;
    if (!texels->allocation)
        return;
    Pricing request = begin(self, warp);
    Buffer *buffer = request.use.buffer = caches_buffer(self->caches, texels->allocation);
    bool is_store = !request.op->out_count;
    buffer->is_read |= !is_store;
    buffer->is_written |= is_store;
    for (int is_last = 0; is_last < 2; is_last++) {
        Spread spread;
        spread.count = spread.sectors = 0;
        FOR_EACH_LANE (lane, lanes)
            if (texels->count[lane] > is_last)
                add_sector(
                    &spread,
                    (int64_t)(texels->offsets[lane][is_last * (texels->count[lane] - 1)] >> 5));
        for (uint32_t i = 0; i < spread.count; i++) {
            request.use.line = spread.lines[i];
            request.use.sectors = spread.masks[i];
            serve_line(&request, CAUSE_MEMORY, is_store);
        }
    }
    buffer->stored_bytes += is_store ? __builtin_popcount(lanes) * texels->size : 0;
    self->work.loaded_bytes += is_store ? 0 : __builtin_popcount(lanes) * texels->size;
    self->effort += 8 * (uint64_t)WARP_SIZE;
    request.delay->latency = fmax(request.delay->latency - card.l1_latency, 0);
}

/* The card's figures are for 32 different values, and each takes a turn. */
void traffic_matching(Follower *self, const Warp *warp) {
    Pricing request = begin(self, warp);
    const Frame *frame = warp->now.frame;
    double share = 0;
    for (Lanes rest = warp->now.lanes; rest; share += 1.0 / WARP_SIZE) {
        uint64_t value = frame_read(frame, request.op->in[1], __builtin_ctz(rest));
        FOR_EACH_LANE (lane, rest)
            rest &= ~((Lanes)(frame_read(frame, request.op->in[1], lane) == value) << lane);
    }
    charge(&request, CAUSE_SHUFFLES, UNIT_MATCH, share * card.match_cycles);
    request.delay->latency = share * fmax(card.match_latency - card.shuffle_latency, 0);
    self->effort += WARP_SIZE;
}
