/* Work that the host has not waited for, and races between streams. */
#include "device/pending.h"

#include <string.h>

#include "device/guards.h"
#include "device/order.h"
#include "device/wording.h"
#include "support/map.h"

/* Past these limits an allocation's oldest uses are forgotten. That can only hide a race, and
 * keeps the cost of an operation from growing with the number before it. */
enum { MOST_USES = 512, MOST_RANGES = 1 << 20, MOST_DIGESTED_BYTES = 1 << 16 };

static void widen(ByteRange *span, const Ranges *ranges) {
    ByteRange more = ranges_span(ranges);
    if (span->begin == span->end || more.begin < span->begin)
        span->begin = more.begin;
    if (more.end > span->end)
        span->end = more.end;
}

static uint64_t digest_of(const Allocation *allocation, const Ranges *ranges) {
    if (ranges_span(ranges).end - ranges_span(ranges).begin > MOST_DIGESTED_BYTES)
        return 0;
    /* A sum, so that no word waits for the one before. */
    uint64_t digest = 1;
    const uint8_t *bytes = allocation->bytes;
    VECTOR_EACH (range, *ranges) {
        size_t at = range->begin;
        for (; at + sizeof(uint32_t) <= range->end; at += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, bytes + at, sizeof word);
            digest += hash_mix(at << 32, word);
        }
        for (; at < range->end; at++)
            digest += hash_mix(at << 32, bytes[at]);
    }
    return digest;
}

static const char *verb(const PendingUse *use) {
    return use->kind == USE_READ       ? "reads"
           : use->kind == USE_LIFETIME ? "allocates or frees"
                                       : "writes";
}

static const char *race_advice(const PendingUse *earlier, const PendingUse *later) {
    if (earlier->operation.is_in_graph && later->operation.is_in_graph)
        return "A graph's nodes run in any order that its edges allow: add a dependency, which in "
               "a "
               "capture is an event and cudaStreamWaitEvent.";
    if (earlier->operation.is_staged)
        return "cudaMemcpy from ordinary host memory may return before the bytes have arrived, and "
               "a non-blocking stream does not wait for it: copy with cudaMemcpyAsync in that "
               "stream, or call cudaDeviceSynchronize after the copy.";
    if (!earlier->operation.stream->number || !later->operation.stream->number)
        return "A non-blocking stream and the default stream do not wait for each other: use one "
               "stream for both, or synchronise between them.";
    return "Streams run in any order: use one stream for both, or record an event after the first "
           "and call cudaStreamWaitEvent before the second.";
}

/* Why the program may be right after all, or NULL. */
static const char *excuse_for(const Device *device, const PendingUse *earlier,
                              const PendingUse *later) {
    if (later->digest && later->digest == earlier->digest &&
        ranges_are_same(&earlier->ranges, &later->ranges))
        return ", though both write the same values";
    /* Footprints do not show what a lock, or a counter beside plain data, puts in order. */
    if (earlier->operation.uses_atomics && later->operation.uses_atomics)
        return ", unless the kernels' atomics prevent it";
    if (clock_covers(&device->order.hinted, &earlier->operation))
        return ", unless the host has waited for a sign from its host function";
    return NULL;
}

static void report_race(Device *device, Allocation *allocation, const PendingUse *earlier,
                        const PendingUse *later, size_t offset) {
    Site here = place_site(device, later->operation.place);
    Site there = place_site(device, earlier->operation.place);
    const char *excuse = excuse_for(device, earlier, later);
    if (!excuse && findings_repeat(device->findings, FINDING_RACE, here, there))
        return;
    char *first = operation_phrase(device, &earlier->operation, here);
    char *second = operation_phrase(device, &later->operation, here);
    char *message =
        must_format("race between streams on %s%s",
                    element_text(device, allocation, (int64_t)offset), excuse ? excuse : "");
    char *detail = must_format("%s %s it;\n%s %s it, and nothing makes one wait for the other.",
                               second, verb(later), first, verb(earlier));
    add_finding(device, (Finding){.kind = FINDING_RACE,
                                  .is_warning = excuse != NULL,
                                  .sites = {here, there},
                                  .related = {later->site, earlier->site},
                                  .message = message,
                                  .detail = detail,
                                  .advice = race_advice(earlier, later)});
    free(second);
    free(first);
}

static bool can_conflict(const PendingUse *a, const PendingUse *b) {
    return a->kind != b->kind || a->kind == USE_WRITE || a->kind == USE_LIFETIME;
}

/* Whatever would race with `earlier` races with `later` too, so a loop keeps only its last turn. */
static bool is_superseded(const PendingUse *earlier, const PendingUse *later) {
    return earlier->operation.stream == later->operation.stream && earlier->kind == later->kind &&
           ranges_are_same(&earlier->ranges, &later->ranges);
}

/* Drops what the host has waited for, the first `oldest`, and what `newer` (or NULL) supersedes. */
static ByteRange drop(const Device *device, AllocationState *state, size_t oldest,
                      const PendingUse *newer) {
    ByteRange span = {0};
    size_t kept = 0;
    for (size_t i = 0; i < state->pending.count; i++) {
        PendingUse *use = &state->pending.items[i];
        if (i < oldest || clock_covers(&device->order.host, &use->operation) ||
            (newer && is_superseded(use, newer))) {
            widen(&span, &use->ranges);
            VECTOR_FREE(use->ranges);
        } else {
            if (kept != i)
                state->pending.items[kept] = *use;
            kept++;
        }
    }
    state->pending.count = kept;
    return span;
}

void pending_add(Device *device, Allocation *allocation, PendingUse use) {
    if (!use.ranges.count)
        return;
    AllocationState *state = allocation_state(device, allocation);
    if (use.kind == USE_WRITE)
        use.digest = digest_of(allocation, &use.ranges);
    size_t ranges_kept = 0;
    VECTOR_EACH (earlier, state->pending) {
        size_t offset = 0;
        ranges_kept += earlier->ranges.count;
        if (can_conflict(earlier, &use) &&
            !clock_covers(&use.operation.stream->clock, &earlier->operation) &&
            ranges_meet(&earlier->ranges, &use.ranges, &offset))
            report_race(device, allocation, earlier, &use, offset);
    }
    bool is_full = state->pending.count >= MOST_USES || ranges_kept > MOST_RANGES;
    ByteRange changed = drop(device, state, is_full ? (state->pending.count + 1) / 2 : 0, &use);
    widen(&changed, &use.ranges);
    VECTOR_PUSH(state->pending, use);
    guards_update(device, allocation, changed);
}

ByteRange pending_retire(Device *device, Allocation *allocation) {
    return drop(device, allocation_state(device, allocation), 0, NULL);
}

void pending_release(Device *device, Allocation *allocation) {
    AllocationState *state = allocation_state(device, allocation);
    guards_update(device, allocation, drop(device, state, state->pending.count, NULL));
    VECTOR_FREE(state->pending);
    guards_release(device, allocation);
}
