/* Counts accesses as they happen, and instructions from how often each basic block ran. */
#include "checks/counters/counting.h"

#include <string.h>

#include "checks/counters/geometry.h"
#include "machine/events.h"
#include "machine/matrix/matrix.h"

enum { SECTOR_BYTES = 32 };

/* What has been worked out from a pattern. */
typedef struct {
    uint64_t key; /* its generation, and all else that the conflicts depend on */
    uint32_t conflicts;
    uint32_t generation;
    uint8_t sectors[SECTOR_BYTES]; /* by where in a sector it starts; 0 if not known */
} PatternCost;

typedef struct {
    uint64_t runs, lanes, splits;
    uint32_t caller_site;
} FlowCount;

typedef struct {
    LaunchResult *result;
    const Counters *others;
    Counters *lines; /* by site, over the workers that have ended */
} Totals;

typedef struct {
    Totals *totals;
    Counters *lines;  /* by site */
    FlowCount *flows; /* by the id of the operation that ends a basic block */
    PatternCost *costs;
} Counting;

INLINE void count_traffic(Counters *line, const Op *op, const Access *access, PatternCost *known) {
    const Pattern *pattern = access->pattern;
    uint64_t address = access->region->address + access->offset;
    if (known->generation != pattern->generation) {
        known->generation = pattern->generation;
        memset(known->sectors, 0, sizeof known->sectors);
    }
    uint32_t sectors = known->sectors[address % SECTOR_BYTES];
    if (!sectors)
        sectors = known->sectors[address % SECTOR_BYTES] = geometry_sectors(pattern, address);
    uint32_t bytes = __builtin_popcount(pattern->lanes) * op->size;
    if (op->ptx->opcode == PTX_CP)
        *(op->ordering.is_bulk ? &line->bulk_copy_bytes : &line->async_copy_bytes) += bytes;
    if (op->kind == OP_STORE) {
        line->global_store_requests += !access->continues;
        line->global_store_sectors += sectors;
        line->global_store_bytes += bytes;
    } else {
        line->global_load_requests += !access->continues;
        line->global_load_sectors += sectors;
        line->global_load_bytes += bytes;
    }
}

INLINE void count_global(Counters *line, const Op *op, const Access *access, PatternCost *known) {
    if (op->kind == OP_ATOMIC)
        line->global_atomics += __builtin_popcount(access->pattern->lanes);
    else if (op->kind != OP_USE && access->region->space == SPACE_CONST)
        line->constant_reads += !access->continues;
    else if (op->kind != OP_USE)
        count_traffic(line, op, access, known);
}

static uint32_t conflicts_of(const Op *op, const Access *access, PatternCost *known) {
    if (!op->counted_size || access->pattern->shape == SHAPE_UNIFORM || op->ordering.is_async)
        return 0;
    uint64_t address = access->region->address + access->offset;
    uint64_t key =
        (uint64_t)access->pattern->generation << 16 | op->counted_size << 8 | address % 4;
    if (known->key != key) {
        known->key = key;
        known->conflicts =
            geometry_conflicts(access->pattern, address, op->counted_size, op->kind == OP_STORE);
    }
    return known->conflicts;
}

INLINE void count_shared(Counters *line, const Op *op, const Access *access, PatternCost *known) {
    if (op->kind == OP_LOAD) {
        Series series = access->leads ? op->series : (Series){0};
        line->ldmatrix_requests += op->ptx->opcode == PTX_LDMATRIX && !access->continues;
        line->shared_load_requests += !access->continues + series.followers;
        line->shared_load_conflicts +=
            (uint64_t)conflicts_of(op, access, known) * (1 + series.counted);
    } else if (op->kind == OP_STORE) {
        line->shared_store_requests += !access->continues;
        line->shared_store_conflicts += conflicts_of(op, access, known);
    } else if (op->kind == OP_ATOMIC) {
        line->shared_atomics += __builtin_popcount(access->pattern->lanes);
    }
}

VECTORISED static void accessed(void *context, Warp *warp, const Access *access) {
    Counting *self = context;
    const Op *op = warp->now.op;
    Counters *line = &self->lines[path_site(&warp->now)];
    if (access->region->array && !op->ordering.is_bulk)
        count_shared(line, op, access, &self->costs[op->pattern]);
    else if (access->region->allocation)
        count_global(line, op, access, &self->costs[op->pattern]);
}

static bool accepts_series(void *context, const Warp *warp, const Access *access) {
    (void)context, (void)warp;
    return access->region->array;
}

static void stack_accessed(void *context, Warp *warp, const StackAccess *access) {
    (void)access;
    ((Counting *)context)->lines[path_site(&warp->now)].local_requests++;
}

static void sampled(void *context, Warp *warp, Lanes lanes, const TextureTexels *texels) {
    (void)texels;
    Counters *line = &((Counting *)context)->lines[path_site(&warp->now)];
    PtxOpcode opcode = warp->now.op->ptx->opcode;
    if (opcode == PTX_TEX || opcode == PTX_TLD4)
        line->texture_fetches += __builtin_popcount(lanes);
}

VECTORISED static void flowed(void *context, Warp *warp, Lanes taken) {
    FlowCount *flow = &((Counting *)context)->flows[warp->now.op->id];
    flow->runs++;
    flow->caller_site = warp->now.frame->site;
    flow->lanes += __builtin_popcount(warp->now.lanes);
    flow->splits += taken && taken != warp->now.lanes;
}

static void count_product(Counters *line, const MatrixOp *matrix, const FlowCount *flow) {
    uint64_t flops = product_flops(matrix, flow->lanes);
    line->flops += flops;
    line->tensor_flops += flops;
    line->warpgroup_flops += matrix->kind == MATRIX_WARPGROUP ? flops : 0;
}

static void count_instructions(const Routine *routine, const FlowCount *flows, Counters *lines) {
    const FlowCount *flow = NULL;
    uint32_t site = 0; /* code that nvcc merged from several lines has none, and takes the next's */
    for (size_t i = routine->ops.count; i-- > 0;) {
        const Op *op = &routine->ops.items[i];
        flow = op_ends_block(op) || !flow ? &flows[op->id] : flow;
        site = op->site ? op->site : site;
        Counters *line = &lines[site ? site : flow->caller_site];
        line->instructions += op->is_helper ? 0 : flow->runs;
        line->thread_instructions += op->is_helper ? 0 : flow->lanes;
        line->flops += op->flops * flow->lanes;
        if (op->kind == OP_BRANCH) {
            line->branches += flow->runs;
            line->divergent_branches += flow->splits;
        } else if (op->matrix) {
            count_product(line, op->matrix, flow);
        } else if (op->kind == OP_BARRIER && op->ptx->opcode != PTX_WGMMA) {
            line->barriers += flow->runs;
        } else if (op->ptx->opcode == PTX_SHFL || op->ptx->opcode == PTX_REDUX) {
            line->shuffles += op->kind == OP_COLLECTIVE ? flow->runs : 0;
        }
    }
}

static int by_file_and_line(const void *a, const void *b) {
    const Site *first = &((const LineCounters *)a)->site;
    const Site *second = &((const LineCounters *)b)->site;
    int order = strcmp(first->file, second->file);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static void collect(const Kernel *kernel, Counters *lines, LaunchResult *result) {
    /* What belongs to no line of the user's goes to the kernel's first. */
    result->counters = lines[0];
    for (size_t site = 1; site < kernel->sites.count; site++) {
        counters_add(&result->counters, &lines[site]);
        if (site == 1)
            counters_add(&lines[1], &lines[0]);
        if (memcmp(&lines[site], &(Counters){0}, sizeof(Counters)) != 0)
            VECTOR_PUSH(result->lines, (LineCounters){kernel->sites.items[site], lines[site]});
    }
    if (result->lines.count)
        qsort(result->lines.items, result->lines.count, sizeof(LineCounters), by_file_and_line);
}

static void run_started(void *context, const Run *run) {
    ((Totals *)context)->lines = NEW(Counters, run->kernel->sites.count);
}

static void *worker_started(void *context, const Worker *worker) {
    const Kernel *kernel = worker->run->kernel;
    Counting *self = must_allocate_aligned(sizeof(Counting));
    *self = (Counting){context, must_allocate_aligned(kernel->sites.count * sizeof(Counters)),
                       must_allocate_aligned(kernel->op_count * sizeof(FlowCount)),
                       must_allocate_aligned(kernel->pattern_count * sizeof(PatternCost))};
    return self;
}

static void worker_ended(void *context, const Worker *worker) {
    Counting *self = context;
    const Kernel *kernel = worker->run->kernel;
    for (size_t site = 0; site < kernel->sites.count; site++)
        counters_add(&self->totals->lines[site], &self->lines[site]);
    VECTOR_EACH (routine, kernel->routines)
        count_instructions(*routine, self->flows, self->totals->lines);
    free(self->lines);
    free(self->flows);
    free(self->costs);
    free(self);
}

static void run_ended(void *context, const Run *run, bool stands) {
    Totals *totals = context;
    for (size_t site = 0; totals->others && site < run->kernel->sites.count; site++)
        counters_add(&totals->lines[site], &totals->others[site]);
    if (stands)
        collect(run->kernel, totals->lines, totals->result);
    free(totals->lines);
    free(totals);
}

Listener counting_listener(LaunchResult *result, const Counters *others) {
    static const Events events = {.run_started = run_started,
                                  .run_ended = run_ended,
                                  .worker_started = worker_started,
                                  .worker_ended = worker_ended,
                                  .flowed = flowed,
                                  .accessed = accessed,
                                  .accepts_series = accepts_series,
                                  .stack_accessed = stack_accessed,
                                  .sampled = sampled};
    Totals *totals = NEW(Totals, 1);
    *totals = (Totals){.result = result, .others = others};
    return (Listener){&events, totals};
}
