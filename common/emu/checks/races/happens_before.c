/* The clocks of a block, and what barriers and warp operations do to them. */
#include "checks/races/happens_before.h"

#include <string.h>

static void forget(Meetings *meetings) {
    memset(meetings, 0, meetings->has_groups ? sizeof *meetings : offsetof(Meetings, by_lane));
}

void clocks_start_block(BlockClocks *clocks, const Block *block, Signals *signals) {
    clocks->warps = clocks->warps ? clocks->warps : NEW(WarpClock, block->warp_count);
    clocks->barrier = 0;
    for (WarpClock *clock = clocks->warps; clock < clocks->warps + block->warp_count; clock++) {
        memset(clock, 0, offsetof(WarpClock, met));
        forget(&clock->met);
        forget(&clock->synced);
        clock->time = 1;
    }
    clocks->signals = signals;
    if (signals)
        signals_start_block(clocks, block);
}

void clocks_free(BlockClocks *clocks) {
    free(clocks->warps);
    signals_free_block(clocks);
}

static bool have_met(const Meetings *meetings, unsigned lane, Record earlier) {
    return earlier.time < meetings->all ||
           (meetings->has_groups &&
            earlier.time < meetings->by_lane[lane][earlier.thread % WARP_SIZE]);
}

Order happens_before(const BlockClocks *clocks, const Warp *warp, unsigned lane, Record earlier) {
    Order order = ORDER_NONE;
    if (earlier.block == warp->block->number) {
        const WarpClock *clock = &clocks->warps[warp->index];
        unsigned other_warp = earlier.thread / WARP_SIZE;
        if (earlier.time < clocks->barrier || earlier.time < clock->by_warp[other_warp])
            return ORDER_FIRM;
        if (other_warp == warp->index && have_met(&clock->met, lane, earlier))
            order = have_met(&clock->synced, lane, earlier) ? ORDER_FIRM : ORDER_BY_SHUFFLE;
    }
    if (order == ORDER_FIRM || !clocks->has_seen)
        return order;
    Order signalled =
        signals_cover(clocks, warp, clocks->threads[thread_of(warp, lane)].seen, earlier);
    return signalled > order ? signalled : order;
}

bool clocks_have_seen_alike(BlockClocks *clocks, const Warp *warp, Lanes lanes) {
    WarpClock *clock = &clocks->warps[warp->index];
    if (!clocks->has_seen || !(lanes & ~clock->seen_alike))
        return true;
    const ThreadClock *threads = &clocks->threads[thread_of(warp, 0)];
    Seen first = threads[__builtin_ctz(lanes)].seen;
    FOR_EACH_LANE (lane, lanes)
        if (threads[lane].seen.latest != first.latest ||
            threads[lane].seen.channels != first.channels)
            return false;
    clock->seen_alike = lanes;
    return true;
}

static void keep_later(uint16_t times[WARP_SIZE], const uint16_t others[WARP_SIZE]) {
    FOR_LANES (i)
        times[i] = others[i] > times[i] ? others[i] : times[i];
}

static void meet_group(Meetings *meetings, Lanes group, uint32_t time) {
    uint16_t known[WARP_SIZE] = {0};
    FOR_EACH_LANE (lane, group) {
        keep_later(known, meetings->by_lane[lane]);
        known[lane] = time;
    }
    FOR_EACH_LANE (lane, group)
        memcpy(meetings->by_lane[lane], known, sizeof known);
    meetings->has_groups = true;
}

static void meet(const BlockClocks *clocks, const Warp *warp, Meetings *meetings, Lanes group,
                 uint32_t time) {
    if (group == warp->alive)
        meetings->all = time;
    else if (time > meetings->all && time > clocks->barrier)
        meet_group(meetings, group, time);
}

void clocks_meet(BlockClocks *clocks, const Warp *warp, const Meeting *meeting) {
    WarpClock *clock = &clocks->warps[warp->index];
    uint32_t time = clock_advance(clock);
    for (Lanes rest = meeting->lanes; rest;) {
        Lanes group = meeting->members[__builtin_ctz(rest)];
        rest &= ~group;
        meet(clocks, warp, &clock->met, group, time);
        if (warp->now.op->is_syncwarp)
            meet(clocks, warp, &clock->synced, group, time);
        if (clocks->has_seen && group & ~clock->seen_alike) {
            clock->seen_alike = group;
            ThreadClock *threads = &clocks->threads[thread_of(warp, 0)];
            Seen seen = {0};
            FOR_EACH_LANE (lane, group)
                seen_add(&seen, threads[lane].seen);
            FOR_EACH_LANE (lane, group)
                threads[lane].seen = seen;
        }
    }
}

void clocks_arrive(BlockClocks *clocks, const Warp *warp, unsigned barrier) {
    if (warp->block->barriers[barrier].expected) {
        WarpClock *clock = &clocks->warps[warp->index];
        keep_later(clocks->arrivals[barrier], clock->by_warp);
        clocks->arrivals[barrier][warp->index] = clock_advance(clock);
    }
}

static void share_seen(BlockClocks *clocks, Block *block, const Barrier *barrier) {
    ThreadClock *threads = clocks->threads;
    Seen seen = {0};
    for (size_t i = 0; i < block->warp_count; i++)
        FOR_EACH_LANE (lane, barrier->arrived[i])
            seen_add(&seen, threads[i * WARP_SIZE + lane].seen);
    FOR_WAITING(warp, path, block, barrier) {
        clocks->warps[warp->index].seen_alike = path->lanes;
        FOR_EACH_LANE (lane, path->lanes)
            threads[thread_of(warp, lane)].seen = seen;
    }
}

void clocks_pass_barrier(BlockClocks *clocks, Block *block, unsigned number) {
    const Barrier *barrier = &block->barriers[number];
    if (clocks->has_seen)
        share_seen(clocks, block, barrier);
    if (barrier->expected) {
        FOR_WAITING(warp, path, block, barrier) {
            keep_later(clocks->warps[warp->index].by_warp, clocks->arrivals[number]);
        }
        memset(clocks->arrivals[number], 0, sizeof clocks->arrivals[number]);
        return;
    }
    for (uint32_t i = 0; i < block->warp_count; i++) {
        uint32_t time = clock_advance(&clocks->warps[i]);
        clocks->barrier = time > clocks->barrier ? time : clocks->barrier;
    }
    for (uint32_t i = 0; i < block->warp_count; i++)
        clocks->warps[i].time = clocks->barrier;
}
