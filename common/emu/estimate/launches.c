/* Estimates one launch, and adds it to its kernel's. */
#include <math.h>
#include <string.h>

#include "checks/counters/counting.h"
#include "estimate/estimate.h"
#include "support/settings.h"

/* A sample may spend a share of the effort that is left, so any number of launches fit. */
enum { TOTAL_EFFORT = 160000000, EFFORT_SHARE = 6, LEAST_EFFORT = 400000 };

static KernelEstimate *kernel_of(Estimates *self, const Kernel *kernel) {
    KernelEstimate *known = table_get(&self->kernels_by_address, (uintptr_t)kernel);
    if (known)
        return known;
    known = NEW(KernelEstimate, 1);
    *known = (KernelEstimate){.kernel = kernel,
                              .plan = plan_new(kernel),
                              .lines = NEW(LineEstimate, kernel->sites.count)};
    table_put(&self->kernels_by_address, (uintptr_t)kernel, known);
    VECTOR_PUSH(self->kernels, known);
    return known;
}

void launches_begin(void *context, Stamp stamp, Launch *launch) {
    (void)stamp;
    Estimates *self = context;
    if (settings.estimate == ESTIMATE_COLD)
        caches_empty(&self->caches);
    const Plan *plan = kernel_of(self, launch->kernel)->plan;
    launch_listen(launch, follower_listener(&self->follower, launch, plan, &self->caches));
    if (!settings.checks)
        launch_listen(launch, counting_listener(&self->counted, NULL));
    if (settings.estimate == ESTIMATE_SAMPLED) {
        uint64_t left = self->effort_spent < TOTAL_EFFORT ? TOTAL_EFFORT - self->effort_spent : 0;
        sample_launch(&self->sample, launch, &self->follower, left / EFFORT_SHARE + LEAST_EFFORT);
    }
}

/* Returns whether the launch read what a sample had left unmade. */
static bool pass_on_spoiling(Caches *caches, bool is_sampled) {
    bool is_spoiled = false;
    VECTOR_EACH (buffer, caches->listed)
        is_spoiled |= (*buffer)->is_read && (*buffer)->is_spoiled;
    VECTOR_EACH (buffer, caches->listed)
        if ((*buffer)->is_written)
            (*buffer)->is_spoiled = is_spoiled || is_sampled;
    return is_spoiled;
}

/* Where the data decides, a few blocks may have most of the work. A sign of it is that the sample's
 * blocks are very unequal, or that none of them had anything to store. */
static bool may_miss_work(const Estimates *self, const Work *work) {
    enum { VERY_UNEQUAL = 16 };
    bool has_stored = false;
    VECTOR_EACH (buffer, self->caches.listed)
        has_stored |= (*buffer)->is_written;
    return !has_stored || work->longest_block > VERY_UNEQUAL * work->block_cycles / work->blocks;
}

/* Makes the work that of a larger problem: see EMU_ESTIMATE_SCALE. */
static void enlarge(Work *work) {
    double wider = settings.estimate_wider, longer = settings.estimate_longer;
    work->blocks = ceil(work->blocks * wider);
    work->longest_block *= longer;
    work->most_issue *= longer;
    work->block_cycles *= wider * longer;
    work->flops *= wider * longer;
    work->memory_bytes *= wider * longer;
    for (LineWork *line = work->lines; line < work->lines + work->kernel->sites.count; line++)
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            for (Unit unit = 0; unit < UNITS; unit++)
                line->cycles[cause][unit] *= wider * longer;
}

static void add_counters(KernelEstimate *kernel, const LaunchResult *result, double factor) {
    VECTOR_EACH (line, result->lines) {
        const Site *sites = kernel->kernel->sites.items;
        size_t site = kernel->kernel->sites.count - 1;
        while (site && (sites[site].line != line->site.line || sites[site].file != line->site.file))
            site--;
#define ADD_SCALED(name) kernel->lines[site].counters.name += llround(line->counters.name * factor);
        COUNTERS(ADD_SCALED)
    }
}

static bool has_shape(const KernelEstimate *kernel, const Launch *launch) {
    return memcmp(&kernel->grid, &launch->grid, sizeof(Dim3)) == 0 &&
           memcmp(&kernel->block, &launch->block, sizeof(Dim3)) == 0;
}

static void keep_as_longest(KernelEstimate *kernel, const Launch *launch, const Work *work,
                            const Blame *lines, bool is_true) {
    size_t sites = launch->kernel->sites.count;
    kernel->work = *work;
    kernel->work.lines = NULL;
    kernel->grid = launch->grid;
    kernel->block = launch->block;
    kernel->shared_bytes = launch->kernel->info.shared_bytes + launch->dynamic_shared_bytes;
    free(kernel->precedent);
    kernel->precedent = is_true ? memcpy(NEW(Blame, sites), lines, sites * sizeof *lines) : NULL;
}

/* What belongs to no line goes to the kernel's first. */
static Blame add_lines(KernelEstimate *kernel, const Work *work, const Blame *lines) {
    Blame whole = {0};
    size_t sites = work->kernel->sites.count;
    for (size_t site = 0; site < sites; site++) {
        LineEstimate *line = &kernel->lines[site ? site : sites > 1];
        blame_add(&whole, &lines[site], 1);
        blame_add(&line->blame, &lines[site], 1);
        if (work->lines[site].costliest.cycles > line->costliest.cycles)
            line->costliest = work->lines[site].costliest;
    }
    blame_add(&kernel->blame, &whole, 1);
    kernel->launches++;
    kernel->seconds += blame_total(&whole);
    kernel->flops += work->flops;
    kernel->memory_bytes += work->memory_bytes;
    return whole;
}

double work_occupancy(const Work *work, double blocks) {
    return blocks * work->warps_a_block * WARP_SIZE / card.threads_per_multiprocessor;
}

static OperationEstimate describe(const KernelEstimate *kernel, const Work *work,
                                  const Blame *lines, const Blame *whole) {
    OperationEstimate operation = {.kernel = kernel, .limit = blame_chief(whole)};
    for (uint32_t site = 0; site < work->kernel->sites.count; site++)
        if (lines[site].seconds[operation.limit] > lines[operation.site].seconds[operation.limit])
            operation.site = site;
    operation.working_seconds = blame_total(whole) - whole->seconds[CAUSE_LAUNCH] -
                                whole->seconds[CAUSE_LINK] - whole->seconds[CAUSE_PAGING];
    operation.occupancy = work_occupancy(work, (double)work->resident);
    return operation;
}

void launches_end(void *context, Stamp stamp, const Launch *launch, const LaunchResult *result) {
    Estimates *self = context;
    KernelEstimate *kernel = kernel_of(self, launch->kernel);
    Work *work = &self->follower.work;
    double factor = work->blocks / fmax((double)self->follower.blocks_run, 1);
    double width = work->block_cycles / fmax(work->longest_block, 1);
    bool is_doubtful = pass_on_spoiling(&self->caches, factor > 1) && kernel->plan->follows_data;
    bool is_partial = factor > 1 && kernel->plan->follows_data && may_miss_work(self, work);
    enlarge(work);
    Blame *lines = NEW(Blame, launch->kernel->sites.count);
    if (is_doubtful && kernel->precedent && has_shape(kernel, launch)) {
        memcpy(lines, kernel->precedent, launch->kernel->sites.count * sizeof *lines);
        is_doubtful = false;
    } else {
        model_time(work, lines);
        lines[0].seconds[CAUSE_PAGING] = self->follower.paged_bytes / card.managed_rate;
    }
    Blame whole = add_lines(kernel, work, lines);
    double seconds = blame_total(&whole);
    if (seconds > kernel->longest_seconds) {
        kernel->longest_seconds = seconds;
        keep_as_longest(kernel, launch, work, lines, !is_doubtful);
    }
    kernel->is_sampled |= factor > 1;
    add_counters(kernel, settings.checks ? result : &self->counted,
                 factor * settings.estimate_wider * settings.estimate_longer);
    self->effort_spent += self->follower.effort;
    if (self->is_timing) {
        self->doubtful_seconds += is_doubtful || is_partial || self->host_is_misled ? seconds : 0;
        self->effort += (double)self->follower.effort * factor;
        self->width += width * seconds;
    }
    Demand demand = {ENGINE_KERNELS, seconds, fmin(work->blocks / card.multiprocessors, 1), 0,
                     false};
    OperationEstimate operation = describe(kernel, work, lines, &whole);
    operation.is_doubtful = is_doubtful || self->host_is_misled;
    estimates_add(self, stamp, operation, demand, &whole);
    launch_result_free(&self->counted);
    free(lines);
    free(work->lines);
}

uint32_t kernel_site_of(const KernelEstimate *kernel, Cause cause) {
    uint32_t most = 0;
    for (uint32_t site = 1; site < kernel->kernel->sites.count; site++)
        if (kernel->lines[site].blame.seconds[cause] > kernel->lines[most].blame.seconds[cause])
            most = site;
    return most;
}

Blame blame_at_full_size(Blame blame) {
    blame.seconds[CAUSE_LAUNCH] = blame.seconds[CAUSE_FEW_BLOCKS] = 0;
    return blame;
}
