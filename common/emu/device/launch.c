/* Runs a kernel to its end, and notes what it touched. */
#include "device/launch.h"

#include <string.h>

#include "checks/unset/unset.h"
#include "device/allocations.h"
#include "device/fresh_managed.h"
#include "device/guards.h"
#include "device/history.h"
#include "device/host_writes.h"
#include "device/kernel_output.h"
#include "device/launch_checks.h"
#include "device/mirror.h"
#include "device/modules.h"
#include "device/order.h"
#include "device/pending.h"
#include "device/wording.h"
#include "machine/code.h"
#include "support/settings.h"

/* Of the bytes that a kernel read and did not write, those that host code had put there. */
static size_t bytes_from_host(Device *device, const Footprint *footprint) {
    size_t bytes = 0;
    VECTOR_EACH (range, footprint->written.ranges) {
        host_writes_forget(device, footprint->allocation, *range);
        /* The host may set these again, unseen, even if the kernel copied junk into them. */
        unset_mark(device->checks, footprint->allocation, range->begin, range->end - range->begin,
                   false);
    }
    VECTOR_EACH (range, footprint->read.ranges)
        bytes += host_writes_take(device, footprint->allocation, *range);
    return bytes;
}

/* Takes the coverage's ranges over. */
static void keep_pending(Device *device, const Footprint *footprint, Coverage *coverage,
                         PendingUse use) {
    if (!coverage->ranges.count)
        return;
    use.site = coverage->site;
    use.ranges =
        (Ranges){coverage->ranges.items, coverage->ranges.count, coverage->ranges.capacity};
    *coverage = (Coverage){0};
    pending_add(device, footprint->allocation, use);
}

static void note_footprint(Device *device, const Operation *operation, Footprint *footprint,
                           bool host_may_peek) {
    Allocation *allocation = footprint->allocation;
    bool is_shared = memory_host_can_reach(allocation);
    history_add_buffer(device, footprint, is_shared ? bytes_from_host(device, footprint) : 0);
    if (allocation->freed)
        return;
    PendingUse use = {.operation = *operation, .host_may_peek = host_may_peek};
    use.kind = USE_READ;
    if (!footprint->only_atomics)
        keep_pending(device, footprint, &footprint->read, use);
    use.kind = footprint->only_atomics ? USE_ATOMIC : USE_WRITE;
    keep_pending(device, footprint, &footprint->written, use);
}

static bool host_may_poll(const LoadedKernel *loaded, const LaunchResult *result) {
    VECTOR_EACH (footprint, result->footprints)
        if (footprint->has_volatile_stores && memory_host_can_reach(footprint->allocation))
            return true;
    return loaded->signals_host;
}

static void act_on(Device *device, Fault fault) {
    static const Status statuses[] = {
        [FAULT_NONE] = STATUS_OK,
        [FAULT_ILLEGAL_ADDRESS] = STATUS_ILLEGAL_ADDRESS,
        [FAULT_MISALIGNED] = STATUS_MISALIGNED,
        [FAULT_ASSERT] = STATUS_ASSERT,
        [FAULT_TRAP] = STATUS_TRAP,
        [FAULT_STACK_OVERFLOW] = STATUS_ILLEGAL_ADDRESS,
        [FAULT_HANG] = STATUS_TRAP,
        [FAULT_UNSUPPORTED] = STATUS_TRAP,
    };
    device->fault = statuses[fault];
    device->call.reply->must_stop = fault == FAULT_HANG || fault == FAULT_UNSUPPORTED;
}

static bool is_of_a_library(const KernelInfo *kernel) {
    const char *symbol = kernel->function->name;
    return strstr(symbol, "_ZN6cuBLAS") == symbol || strstr(symbol, "_ZN6cuRAND") == symbol;
}

static void run_alone(Device *device, const LoadedKernel *loaded, Launch *launch) {
    Operation operation = order_issue(device, loaded->info->name);
    uint64_t total = settings.total_budget;
    launch->threads = settings.threads;
    launch->block_budget = settings.block_budget;
    launch->launch_budget = device->instructions_run < total ? total - device->instructions_run : 1;
    launch->output = kernel_output(device);
    fresh_managed_before_launch(device);
    guards_suspend(device);
    mirror_pull_all(device);
    Stamp stamp = history_next_stamp(device, &operation);
    TELL_LISTENERS(device->history.listeners, launching, stamp, launch);
    if (is_of_a_library(loaded->info))
        findings_blame_caller(device->findings, loaded->info->name, call_site(device));
    device->kernel_is_running = true;
    LaunchResult result = checked_launch(device->checks, launch, settings.checks);
    device->kernel_is_running = false;
    findings_blame_caller(device->findings, NULL, (Site){0});
    TELL_LISTENERS(device->history.listeners, launched, stamp, launch, &result);
    mirror_push_written(device, &result);
    device->instructions_run += result.instructions;
    operation.uses_atomics = result.counters.global_atomics != 0;
    history_add_launch(device, &operation, stamp, launch, &result);
    bool host_may_peek = host_may_poll(loaded, &result);
    VECTOR_EACH (footprint, result.footprints)
        note_footprint(device, &operation, footprint, host_may_peek);
    guards_resume(device);
    act_on(device, result.fault);
    launch_result_free(&result);
}

static Dim3 compiled_cluster(const KernelInfo *info) {
    const uint32_t *size = info->function->cluster;
    return (Dim3){size[0], size[1], size[2]};
}

static void run_child(Device *device, const Module *module, ChildLaunch child,
                      ChildLaunches *made) {
    const LoadedKernel *loaded = find_child_kernel(device, module, child.function);
    const PtxIndices *parameters = &loaded->info->function->parameters;
    void **arguments = NEW(void *, parameters->count + 1);
    for (size_t i = 0; i < parameters->count; i++)
        arguments[i] = child.arguments->bytes + loaded->kernel->address_of[parameters->items[i]];
    Launch launch = {.kernel = loaded->kernel,
                     .grid = child.grid,
                     .block = child.block,
                     .cluster = compiled_cluster(loaded->info),
                     .dynamic_shared_bytes = child.shared_bytes,
                     .arguments = arguments,
                     .children = made};
    if (launch_check(device, loaded, &launch) == STATUS_OK)
        run_alone(device, loaded, &launch);
    free((void *)arguments);
}

/* A kernel's children follow it, each with all its own, and its tail launches come last. */
static void run(Device *device, const LoadedKernel *loaded, Launch *launch) {
    enum { MOST_DESCENDANTS = 100000 };
    ChildLaunches made = {0}, waiting = {0};
    launch->children = &made;
    run_alone(device, loaded, launch);
    launch->children = NULL;
    for (size_t count = 0; made.count || waiting.count; count++) {
        for (int tails = 1; tails >= 0; tails--)
            for (size_t i = made.count; i-- > 0;)
                if (made.items[i].is_tail == tails)
                    VECTOR_PUSH(waiting, made.items[i]);
        made.count = 0;
        if (count == MOST_DESCENDANTS) {
            refuse_as(device,
                      (Refusal){STATUS_TRAP, FINDING_HANG, false,
                                "Check that the recursion reaches its base case."},
                      "%s leads to more than %d launches from kernels", loaded->info->name,
                      MOST_DESCENDANTS);
            act_on(device, FAULT_HANG);
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each that was made is waiting now */
        ChildLaunch child = waiting.items[--waiting.count];
        if (child.is_issued && !child.arguments->freed && !device->fault)
            run_child(device, loaded->module, child, &made);
        if (!child.arguments->freed)
            allocation_destroy(device, child.arguments);
    }
    VECTOR_FREE(made);
    VECTOR_FREE(waiting);
}

/* grid.sync() counts the blocks that have arrived, in a few bytes that the driver provides. */
static Status run_cooperatively(Device *device, const LoadedKernel *loaded, Launch *launch) {
    enum { WORKSPACE_BYTES = 8 };
    TRY(launch_check_all_resident(device, loaded, launch));
    Allocation *workspace = memory_allocate(device->memory, MEMORY_HEAP, WORKSPACE_BYTES);
    if (!workspace)
        return REFUSE(device, STATUS_NO_MEMORY, NULL, "the device's memory is full");
    memset(workspace->bytes, 0, WORKSPACE_BYTES);
    workspace->name = "the grid's barrier";
    launch->grid_workspace = workspace->address;
    run(device, loaded, launch);
    allocation_destroy(device, workspace);
    return STATUS_OK;
}

/* Where each argument starts in the payload, as a new array. NULL unless they just fill it. */
static void **find_arguments(const Call *call, const LoadedKernel *loaded) {
    size_t count = loaded->info->function->parameters.count;
    void **arguments = NEW(void *, count + 1);
    size_t used = 0;
    bool fits = true;
    for (size_t i = 0; i < count && fits; i++) {
        size_t size = kernel_parameter_size(loaded, i);
        fits = size <= call->command->payload_size - used;
        arguments[i] = (char *)call->payload + used;
        used += size;
    }
    if (fits && used == call->command->payload_size)
        return arguments;
    free(arguments);
    return NULL;
}

Status run_launch(Device *device) {
    const LaunchCommand *wanted = &device->call.command->launch;
    const LoadedKernel *loaded = find_kernel(device, wanted->kernel);
    if (!loaded)
        return STATUS_MALFORMED;
    Launch launch = {.kernel = loaded->kernel,
                     .grid = wanted->grid,
                     .block = wanted->block,
                     .cluster =
                         wanted->cluster.x ? wanted->cluster : compiled_cluster(loaded->info),
                     .is_out_of_order = device->is_out_of_order,
                     .dynamic_shared_bytes = wanted->shared_bytes};
    TRY(launch_check(device, loaded, &launch));
    if (device->fault)
        return STATUS_OK;
    void **arguments = find_arguments(&device->call, loaded);
    if (!arguments)
        return STATUS_MALFORMED;
    launch.arguments = arguments;
    Status status = STATUS_OK;
    if (wanted->is_cooperative)
        status = run_cooperatively(device, loaded, &launch);
    else
        run(device, loaded, &launch);
    free(arguments);
    return status;
}
