/* Words a race, and chooses the advice that fits it. */
#include "checks/messages/describe.h"
#include "checks/races/records.h"

/* Which of two threads got there first is luck. What the student needs is which of the two lines
 * comes first after the last barrier, and any warp that has run both can tell. */
static bool read_comes_first(const Visit *visit, Record earlier) {
    const RaceBlock *block = visit->block;
    uint32_t read = writes(earlier) ? visit->record.site : earlier.site;
    uint32_t write = writes(earlier) ? earlier.site : visit->record.site;
    for (uint32_t i = 0; i < visit->warp->block->warp_count; i++) {
        const uint64_t *touches = block->warps[i].first_touches;
        if (touches[read] >> 32 == block->interval && touches[write] >> 32 == block->interval)
            return touches[read] < touches[write];
    }
    return site_at(visit->warp, read).line < site_at(visit->warp, write).line;
}

static bool is_atomic(Record record) {
    return record.kind >= TOUCH_ATOMIC;
}

static const char fence_advice[] =
    "An atomic or a flag alone does not publish a thread's other writes: call __threadfence() "
    "after them and before the signal, and have the reader wait on that same signal. If other "
    "threads of the block wrote, __syncthreads() must come before the signal too.";

/* The two threads tried to order the accesses with a signal. An update's own atomic is none. */
static bool lacks_fence(const Visit *visit, Record earlier, Order order) {
    return earlier.kind == TOUCH_WRITE && !is_atomic(visit->record) &&
           (order == ORDER_BUT_FOR_FENCE ||
            (visit->block->clocks.has_seen && earlier.block != visit->record.block));
}

static const char *advice_for(const Visit *visit, Record earlier, Order order) {
    Record later = visit->record;
    bool same_block = earlier.block == later.block;
    bool same_warp = same_block && earlier.thread / WARP_SIZE == later.thread / WARP_SIZE;
    if (!same_block && (earlier.kind == TOUCH_BLOCK_ATOMIC || later.kind == TOUCH_BLOCK_ATOMIC))
        return "An atomic whose name ends in _block is atomic only within one block.";
    if (is_atomic(later) && !writes(earlier) && same_warp) {
        return "A plain read is not safe beside atomics. Use the value that the atomic returns, or "
               "let one atomic both test and update, as atomicMax and atomicCAS do; or put "
               "__syncthreads() between the two.";
    }
    if (is_atomic(earlier) != is_atomic(later)) {
        return same_block
                   ? "Atomics are safe only among themselves: put __syncthreads() between setting "
                     "the value and the atomics, and between the atomics and reading it."
                   : "Atomics are safe only among themselves, and blocks run in any order: set the "
                     "value before the launch, as with cudaMemset, and read it after the kernel.";
    }
    if (lacks_fence(visit, earlier, order))
        return fence_advice;
    if (writes(later) && writes(earlier) && earlier.site == later.site) {
        return "Give each thread a place of its own, or combine their values with an atomic such "
               "as atomicAdd.";
    }
    if (!same_block) {
        return "Blocks run in any order, and no barrier reaches across them: read one array and "
               "write a second array, or split the work into two launches.";
    }
    /* A warp's reads on one line come before its writes, so this write is from an earlier round. */
    if (earlier.site == later.site && same_warp && !writes(later)) {
        return "Each round reads what other threads wrote in the round before, and even a warp "
               "does not move in step: end each round with __syncthreads(), or within one warp "
               "__syncwarp().";
    }
    if (earlier.site == later.site) {
        return same_warp ? "One line both reads and writes this array, and even a warp does not "
                           "move in step: read, then synchronise, then write; or use an atomic."
                         : "One line both reads and writes this array: read, then "
                           "__syncthreads(), then write; or use an atomic.";
    }
    if (writes(earlier) != writes(later) && read_comes_first(visit, earlier)) {
        return "It must be fully read before it is written again: add __syncthreads() between the "
               "two, which in a loop is at its end.";
    }
    return same_warp ? "It must be fully written before other threads use it, and even a warp does "
                       "not move in step: add __syncthreads(), or within one warp __syncwarp()."
                     : "It must be fully written before other threads use it: add "
                       "__syncthreads() between the two.";
}

/* The advice for a race that is only a warning, or NULL. */
static const char *excuse_for(const Visit *visit, Record read, Record write) {
    const Races *races = visit->block->races;
    if (writes(read))
        return NULL;
    if (races->speculation->facts->only_marks && visit->touch->recorded) {
        return "Every thread stores the same value, so this is harmless if a thread may see either "
               "the old value or the new. If only one may win, use atomicCAS.";
    }
    if (write.kind == TOUCH_ATOMIC && !races->lines[write.site].accumulates &&
        !races->lines[read.site].uses_loads) {
        return "The value only leads to another atomicMin or its like, so this is harmless if the "
               "work is repeated until nothing changes.";
    }
    return NULL;
}

static const char *deed(Record record, bool is_past) {
    if (is_atomic(record))
        return is_past ? "atomically updated" : "atomically updates";
    if (writes(record))
        return is_past ? "wrote" : "writes";
    return is_past ? "read" : "reads";
}

/* `between` says what does or does not order the two. */
static void word(Finding *finding, const Visit *visit, Record earlier, const char *between) {
    Warp *warp = visit->warp;
    const Run *run = warp->worker->run;
    finding->witness = witness_of(warp, warp->now.op, visit->lane);
    finding->witness.rival = (Rival){true, writes(earlier), earlier.thread, earlier.block,
                                     visit->touch->region->address + visit->offset};
    Words element = describe_element(run, visit->touch->region, visit->offset, visit->touch->size);
    Words self = describe_thread(run, visit->record.thread);
    Words other = describe_thread(run, earlier.thread);
    if (earlier.block == visit->record.block) {
        finding->message = must_format("race on %s in %s", element.text,
                                       describe_block(run, warp->block->number).text);
    } else {
        finding->message = must_format("race on %s between blocks", element.text);
        self = describe_lane(warp, visit->lane);
        other = words("%s of %s", other.text, describe_block(run, earlier.block).text);
    }
    finding->detail =
        must_format("%s %s it here; %s %s it on %s, and %s.", self.text, deed(visit->record, false),
                    other.text, deed(earlier, true),
                    describe_line(site_at(warp, earlier.site), finding->sites[0]).text, between);
}

/* What mends a race within a block does not mend one between blocks, so the latter is shown. */
enum { RANK_IN_BLOCK, RANK_BETWEEN_BLOCKS, RANK_NO_FENCE };

/* False if the launch is to run again first, with no short cuts. */
static bool is_weighed(Speculation *speculation) {
    if (!speculation->weighs_races) {
        speculation->weighs_races = true;
        speculation_fail(speculation, true);
    }
    return !speculation->has_failed;
}

void race_report(const Visit *visit, Record earlier, Order order) {
    Warp *warp = visit->warp;
    Speculation *speculation = visit->block->races->speculation;
    if (!is_weighed(speculation))
        return;
    Record read = writes(earlier) ? visit->record : earlier;
    Record write = writes(earlier) ? earlier : visit->record;
    bool same_block = read.block == write.block;
    const char *excuse = excuse_for(visit, read, write);
    Tentative wanted = {{FINDING_RACE, excuse != NULL,
                         .sites = {site_at(warp, visit->touch->site), site_at(warp, earlier.site)}},
                        .racy_load = read.kind == TOUCH_READ ? read.site + 1 : 0,
                        .rank = order == ORDER_BUT_FOR_FENCE ? RANK_NO_FENCE : !same_block,
                        .write = write.site + 1,
                        .is_rewrite = !excuse && !writes(read) && write.kind == TOUCH_REWRITE};
    if (wanted.racy_load) {
        racy_loads_add(&speculation->racy_loads,
                       &(RacyLoad){read.block, visit->touch->recorded ? 0 : visit->block->barriers,
                                   read.site, visit->touch->region, visit->offset,
                                   read.bytes & write.bytes, same_block ? write.thread + 1 : 0});
    }
    Finding *finding = tentative_open_as(speculation, wanted);
    if (!finding)
        return;
    word(finding, visit, earlier,
         order == ORDER_BUT_FOR_FENCE ? "no fence comes between that and its signal"
         : same_block                 ? "no barrier comes between"
                                      : "nothing orders the two");
    finding->advice = excuse ? excuse : advice_for(visit, earlier, order);
}

void race_report_weak(const Visit *visit, Record earlier, Order order) {
    Warp *warp = visit->warp;
    if (module_is_parallel_library(warp->worker->run->kernel->module, warp->now.op->ptx->location))
        return;
    Speculation *speculation = visit->block->races->speculation;
    if (speculation->facts->signals && !is_weighed(speculation))
        return;
    Finding *finding =
        tentative_open(speculation, FINDING_RACE, true, site_at(warp, visit->touch->site),
                       site_at(warp, earlier.site));
    if (!finding)
        return;
    bool is_shuffle = order == ORDER_BY_SHUFFLE;
    word(finding, visit, earlier,
         is_shuffle ? "only a shuffle or vote comes between"
                    : "no fence comes between that and its signal");
    finding->advice = is_shuffle
                          ? "A shuffle or vote brings lanes together, but promises no order "
                            "of memory: add __syncwarp()."
                          : "Writes to two places may be seen in either order, even volatile "
                            "or atomic ones: call __threadfence() before the signal.";
}

void races_conclude(Speculation *speculation) {
    VECTOR_EACH (tentative, speculation->tentatives.all) {
        if (!tentative->write)
            continue;
        const LineConduct *line = &speculation->races->lines[tentative->write - 1];
        if (tentative->is_rewrite && line->stores_data) {
            tentative->finding.is_warning = true;
            tentative->finding.advice = "The store leaves the value as it was, so this is harmless "
                                        "if that holds for every input. To be safe, skip it.";
        } else if (!tentative->finding.is_warning && line->loses_update) {
            tentative->finding.advice =
                "Threads read the same old value, and all but one update is lost. Use an atomic, "
                "such as atomicAdd or atomicMax, or give each thread a place of its own.";
        }
    }
}
