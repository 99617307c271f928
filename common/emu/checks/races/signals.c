/* Order that comes from fences, atomics and flags: locks, and "the last block finishes the sum".
 * Where keeping the exact relation would cost more than linear time, it errs toward "ordered". */
#include <string.h>

#include "checks/races/happens_before.h"

/* What a thread's signal vouches for: records earlier than these times. */
typedef struct Signal {
    Seen id;
    uint16_t thread;
    uint16_t sent;           /* its own reads and atomics, up to and including this time */
    uint16_t fenced[SCOPES]; /* its own plain writes */
    uint16_t warp, barrier;  /* those of its warp, and of its block */
    bool block_fenced[SCOPES];
    uint32_t previous; /* 1 + the index of its thread's signal before it, or 0 */
} Signal;

static void channels_free(Channels *channels) {
    map_free(&channels->row_numbers);
    VECTOR_FREE(channels->rows);
    free(channels->by_word);
    VECTOR_FREE(channels->channels);
}

void signals_start_block(BlockClocks *clocks, const Block *block) {
    size_t threads = (size_t)block->warp_count * WARP_SIZE;
    clocks->threads = clocks->threads ? clocks->threads : NEW(ThreadClock, threads);
    memset(clocks->threads, 0, threads * sizeof(ThreadClock));
    clocks->fenced[SCOPE_BLOCK] = clocks->fenced[SCOPE_DEVICE] = clocks->has_seen = false;
    size_t words = block->warps->worker->run->shared_bytes / 4 + 1;
    if (!clocks->shared.by_word)
        clocks->shared.by_word = NEW(uint32_t, words);
    if (clocks->shared.channels.count)
        memset(clocks->shared.by_word, 0, words * sizeof(uint32_t));
    clocks->shared.channels.count = 0;
    clocks->own.all.count = 0;
    clocks->sent = &clocks->own;
    if (block->warps->worker->run->kernel->communicates) {
        clocks->sent = NEW(SignalList, 1);
        VECTOR_PUSH(clocks->signals->by_block, clocks->sent);
    }
    free(clocks->sent->latest);
    clocks->sent->latest = NEW(uint32_t, threads);
    clocks->sent->is_answered = false;
}

void signals_free_block(BlockClocks *clocks) {
    free(clocks->threads);
    VECTOR_FREE(clocks->own.all);
    free(clocks->own.latest);
    channels_free(&clocks->shared);
}

void signals_free(Signals *signals) {
    VECTOR_EACH (list, signals->by_block) {
        VECTOR_FREE((*list)->all);
        free((*list)->latest);
        free(*list);
    }
    VECTOR_FREE(signals->by_block);
    channels_free(&signals->global);
}

void signals_fence(BlockClocks *clocks, const Warp *warp, Lanes lanes, bool block_scope) {
    if (!clocks->threads)
        return;
    uint32_t time = clock_advance(&clocks->warps[warp->index]);
    for (int scope = SCOPE_BLOCK; scope <= (block_scope ? SCOPE_BLOCK : SCOPE_DEVICE); scope++) {
        clocks->fenced[scope] = true;
        FOR_EACH_LANE (lane, lanes)
            clocks->threads[thread_of(warp, lane)].fenced[scope] = time;
    }
}

static Channels *channels_for(BlockClocks *clocks, const Warp *warp, const Region *region) {
    if (region->space == SPACE_SHARED)
        return &clocks->shared;
    return warp->worker->run->kernel->communicates ? &clocks->signals->global : NULL;
}

/* 0 if the word has carried no signal. */
static uint64_t number_at(const Channels *channels, const Region *region, int64_t offset) {
    if (region->space == SPACE_SHARED)
        return channels->by_word[(region->array->offset + offset) / 4];
    uint64_t word = (region->address + offset) / 4;
    uint64_t row = channels ? map_find(&channels->row_numbers, word / WARP_SIZE) : 0;
    return row ? channels->rows.items[row - 1].numbers[word % WARP_SIZE] : 0;
}

static uint32_t *global_number(Channels *channels, uint64_t word) {
    uint64_t *row = map_slot(&channels->row_numbers, word / WARP_SIZE);
    if (!*row) {
        VECTOR_PUSH(channels->rows, (ChannelRow){0});
        *row = channels->rows.count;
    }
    return &channels->rows.items[*row - 1].numbers[word % WARP_SIZE];
}

static uint64_t open_channel(Channels *channels, const Region *region, int64_t offset) {
    uint64_t address = region->address + offset;
    VECTOR_PUSH(channels->channels, (Seen){0});
    if (region->space == SPACE_SHARED)
        channels->by_word[(region->array->offset + offset) / 4] = channels->channels.count;
    else
        *global_number(channels, address / 4) = channels->channels.count;
    bool is_first = channels->channels.count == 1;
    channels->lowest = is_first || address < channels->lowest ? address : channels->lowest;
    channels->highest = is_first || address > channels->highest ? address : channels->highest;
    return channels->channels.count;
}

static uint64_t channel_bit(uint64_t number, const Region *region) {
    return (uint64_t)1 << (number + (region->space == SPACE_SHARED ? 32 : 0)) % 64;
}

bool signals_came_by(BlockClocks *clocks, const Warp *warp, Seen seen, const Region *region,
                     int64_t offset) {
    const Channels *channels = channels_for(clocks, warp, region);
    uint64_t number = number_at(channels, region, offset);
    return number && (seen.channels & channel_bit(number, region));
}

void signals_observe(BlockClocks *clocks, const Warp *warp, unsigned lane, const Region *region,
                     int64_t offset) {
    const Channels *channels = channels_for(clocks, warp, region);
    uint64_t number = number_at(channels, region, offset);
    if (number) {
        seen_add(&clocks->threads[thread_of(warp, lane)].seen,
                 channels->channels.items[number - 1]);
        clocks->warps[warp->index].seen_alike &= ~(1U << lane);
        clocks->has_seen = true;
    }
}

/* When the lane last met other lanes of its warp. */
static uint16_t last_meeting(const WarpClock *clock, unsigned lane) {
    uint16_t partly = clock->met.has_groups ? clock->met.by_lane[lane][lane] : 0;
    return partly > clock->met.all ? partly : clock->met.all;
}

/* A locked increment is slow, and only blocks on several cores need one. */
static uint64_t next_number(Signals *signals, const Warp *warp) {
    if (warp->worker->run->threads > 1)
        return __atomic_add_fetch(&signals->count, 1, __ATOMIC_RELAXED);
    return ++signals->count;
}

/* A thread's signals that vouch for the same are kept as one. */
void signals_send(BlockClocks *clocks, const Warp *warp, unsigned lane, const Region *region,
                  int64_t offset) {
    Channels *channels = channels_for(clocks, warp, region);
    if (!channels)
        return;
    uint64_t number = number_at(channels, region, offset);
    number = number ? number : open_channel(channels, region, offset);
    unsigned sender = thread_of(warp, lane);
    const ThreadClock *thread = &clocks->threads[sender];
    const WarpClock *clock = &clocks->warps[warp->index];
    Seen id = {next_number(clocks->signals, warp), channel_bit(number, region)};
    Seen carried = thread->seen;
    seen_add(&carried, id);
    seen_add(&channels->channels.items[number - 1], carried);

    SignalList *sent = clocks->sent;
    uint32_t previous = sent->latest[sender];
    uint16_t met = last_meeting(clock, lane);
    Signal *signal = previous ? &sent->all.items[previous - 1] : NULL;
    sent->is_answered = false;
    if (!signal || signal->warp != met || signal->barrier != (uint16_t)clocks->barrier ||
        memcmp(signal->fenced, thread->fenced, sizeof signal->fenced) != 0) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list with room has items */
        VECTOR_PUSH(sent->all, (Signal){.id.latest = id.latest,
                                        .thread = sender,
                                        .warp = met,
                                        .barrier = clocks->barrier,
                                        .previous = previous});
        sent->latest[sender] = sent->all.count;
        signal = &sent->all.items[sent->all.count - 1];
        memcpy(signal->fenced, thread->fenced, sizeof signal->fenced);
    }
    signal->id.channels |= id.channels;
    signal->sent = clock->time;
    memcpy(signal->block_fenced, clocks->fenced, sizeof signal->block_fenced);
}

/* Textbook locks are taken with atomicCAS and given back with a fence and a plain store. */
Lanes signals_unlocking(BlockClocks *clocks, const Warp *warp, const Access *access) {
    const Channels *channels =
        clocks->fenced[SCOPE_BLOCK] ? channels_for(clocks, warp, access->region) : NULL;
    uint64_t begin = access->region->address + access->offset + access->pattern->low;
    if (!channels || !channels->channels.count || begin / 4 > channels->highest / 4 ||
        (begin + access->pattern->span) / 4 < channels->lowest / 4)
        return 0;
    Lanes unlocking = 0;
    FOR_EACH_LANE (lane, access->pattern->lanes) {
        int64_t offset = access->offset + access->pattern->delta[lane];
        bool has_fenced = clocks->threads[thread_of(warp, lane)].fenced[SCOPE_BLOCK];
        unlocking |= (Lanes)(has_fenced && number_at(channels, access->region, offset)) << lane;
    }
    return unlocking;
}

static Order covers(const Signal *signal, Record record, int scope, bool is_own) {
    bool same_warp = record.thread / WARP_SIZE == signal->thread / WARP_SIZE;
    bool met_since = record.time < signal->barrier || (same_warp && record.time < signal->warp);
    if (!met_since && !(is_own && record.time <= signal->sent))
        return ORDER_NONE;
    if (record.kind < TOUCH_WRITE || (is_own && record.time < signal->fenced[scope]) ||
        (met_since && signal->block_fenced[scope]))
        return ORDER_FIRM;
    bool is_plain = record.kind < TOUCH_STRONG_WRITE ||
                    (record.kind == TOUCH_BLOCK_ATOMIC && scope == SCOPE_DEVICE);
    return is_plain ? ORDER_BUT_FOR_FENCE : ORDER_UNFENCED;
}

static bool is_seen(const Signal *signal, Seen seen) {
    return signal->id.latest <= seen.latest && (signal->id.channels & seen.channels);
}

static Order own_signals_cover(const SignalList *sent, Seen seen, Record earlier, int scope) {
    Order best = ORDER_NONE;
    for (uint32_t i = sent->latest[earlier.thread]; i && best != ORDER_FIRM;) {
        const Signal *signal = &sent->all.items[i - 1];
        if (signal->sent < earlier.time)
            break;
        Order order = is_seen(signal, seen) ? covers(signal, earlier, scope, true) : ORDER_NONE;
        best = order > best ? order : best;
        i = signal->previous;
    }
    return best;
}

/* Through a thread that has met the record's since. One that signalled before a barrier which the
 * record follows cannot have. */
static Order others_signals_cover(SignalList *sent, Seen seen, Record earlier, int scope) {
    Record asked = {
        .kind = earlier.kind, .time = earlier.time, .thread = earlier.thread & -WARP_SIZE};
    if (sent->is_answered && sent->asked.bits == asked.bits && sent->scope == scope &&
        sent->seen.latest == seen.latest && sent->seen.channels == seen.channels)
        return sent->answer;
    Order best = ORDER_NONE;
    uint32_t passed = 0;
    for (size_t i = sent->all.count; i-- > 0 && best != ORDER_FIRM;) {
        const Signal *signal = &sent->all.items[i];
        if (signal->barrier < passed)
            break;
        passed = signal->barrier <= earlier.time ? signal->barrier : 0;
        Order order = is_seen(signal, seen) ? covers(signal, earlier, scope, false) : ORDER_NONE;
        best = order > best ? order : best;
    }
    *sent = (SignalList){sent->all, sent->latest, true, seen, asked, scope, best};
    return best;
}

Order signals_cover(const BlockClocks *clocks, const Warp *warp, Seen seen, Record earlier) {
    const Signals *signals = clocks->signals;
    int scope = earlier.block == warp->block->number ? SCOPE_BLOCK : SCOPE_DEVICE;
    if (!seen.latest || (scope == SCOPE_DEVICE && earlier.block >= signals->by_block.count))
        return ORDER_NONE;
    SignalList *sent = scope == SCOPE_BLOCK ? clocks->sent : signals->by_block.items[earlier.block];
    Order own = own_signals_cover(sent, seen, earlier, scope);
    Order others = own == ORDER_FIRM ? own : others_signals_cover(sent, seen, earlier, scope);
    return others > own ? others : own;
}
