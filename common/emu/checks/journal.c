/* Hears of each access, and decides how it is to be marked. */
#include <string.h>

#include "checks/journal_shapes.h"
#include "checks/races/stale_reads.h"

/* Where an operation last went, and for which line. */
typedef struct Destination {
    const Allocation *allocation;
    Marked *marked;
    uint32_t site;
} Destination;

Journal *journal_new(Speculation *speculation) {
    Journal *journal = NEW(Journal, 1);
    *journal = (Journal){speculation, undo_log_new(speculation->checks),
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    return journal;
}

static void *worker_started(void *context, const Worker *worker) {
    Journal *journal = context;
    JournalWorker *self = must_allocate_aligned(sizeof(JournalWorker));
    *self = (JournalWorker){journal,
                            {.record_bytes = sizeof(Marked), .page_bytes = PAGE_BYTES},
                            {.pool = &journal->speculation->checks->slabs},
                            .by_pattern = NEW(PatternMarks, worker->run->kernel->pattern_count),
                            .by_op = NEW(Destination, worker->run->kernel->op_count),
                            .facts = journal->speculation->facts};
    VECTOR_PUSH(journal->workers, self);
    return self;
}

void journal_note_contended(Journal *journal, Marked *marked) {
    if (!marked->is_assumed_alone)
        return;
    marked->is_assumed_alone = false;
    pthread_mutex_lock(&journal->lock);
    VECTOR_PUSH(journal->contended, marked->shadow.allocation);
    pthread_mutex_unlock(&journal->lock);
    speculation_fail(journal->speculation, false);
}

MarkedPage *journal_page_new(JournalWorker *self, Marked *marked, size_t page) {
    marked->first_page = marked->end_page && marked->first_page < page ? marked->first_page : page;
    marked->end_page = marked->end_page > page ? marked->end_page : page + 1;
    void *fresh = scratch_take(&self->scratch, sizeof(MarkedPage));
    return marked->shadow.pages[page] = memset(fresh, 0, sizeof(MarkedPage));
}

static Marked *find_marked(JournalWorker *self, Allocation *allocation) {
    Marked *marked = shadows_find(&self->marked, allocation);
    marked->is_assumed_alone = !speculation_is_contended(self->journal->speculation, allocation);
    return marked;
}

INLINE void note_site(Marked *marked, bool writes, uint32_t site) {
    if (site < marked->sites[writes] - 1)
        marked->sites[writes] = site + 1;
}

static void note_stale_read(JournalWorker *self, const Marked *marked, Warp *warp, Lanes lanes) {
    stale_read_report(self->journal->speculation, warp, __builtin_ctz(lanes),
                      marked->shadow.allocation, marked->sites[true] - 1);
}

/* For the first access that an operation makes to an allocation. */
OUT_OF_LINE void note_operation(JournalWorker *self, const Warp *warp, Allocation *allocation) {
    const Op *op = warp->now.op;
    Destination *destination = &self->by_op[op->id];
    if (destination->allocation != allocation)
        *destination = (Destination){allocation, find_marked(self, allocation), 0};
    destination->site = path_site(&warp->now);
    Marked *marked = destination->marked;
    note_site(marked, op->kind == OP_STORE, destination->site);
    if (op->kind == OP_ATOMIC)
        note_site(marked, true, destination->site);
    marked->has_atomics |= op->kind == OP_ATOMIC;
    marked->has_block_atomics |= op->kind == OP_ATOMIC && op->ordering.block_scope;
    marked->has_plain |= op->kind != OP_ATOMIC;
    marked->has_volatile_stores |= op->kind == OP_STORE && op->ordering.is_volatile;
    if (marked_mixes_atomics(marked))
        journal_note_contended(self->journal, marked);
}

VECTORISED static void accessed(void *context, Warp *warp, const Access *access) {
    Allocation *allocation = access->region->allocation;
    if (!allocation)
        return;
    JournalWorker *self = context;
    const Op *op = warp->now.op;
    const Destination *destination = &self->by_op[op->id];
    if (destination->allocation != allocation || destination->site != path_site(&warp->now))
        note_operation(self, warp, allocation);
    Marked *marked = destination->marked;
    bool clashes;
    if (self->facts->ops[op->id].replaces && marked->is_assumed_alone) {
        clashes = op->kind == OP_LOAD && mark(self, marked, op, access, replacing);
    } else if (op->kind == OP_ATOMIC) {
        mark(self, marked, op, access, updating);
        clashes = atomic_only_reads(&warp->now, __builtin_ctz(access->pattern->lanes));
        marked->has_atomic_reads |= clashes;
    } else if (op->kind == OP_STORE) {
        clashes = mark(self, marked, op, access, writing);
    } else {
        clashes = mark(self, marked, op, access, reading);
        if (clashes && reads_through_cache(op))
            note_stale_read(self, marked, warp, access->pattern->lanes);
    }
    if (clashes)
        journal_note_contended(self->journal, marked);
}

static void sampled(void *context, Warp *warp, Lanes lanes, const TextureTexels *texels) {
    JournalWorker *self = context;
    if (!texels->allocation)
        return;
    if (!self->sampled || self->sampled->shadow.allocation != texels->allocation)
        self->sampled = find_marked(self, texels->allocation);
    Marked *marked = self->sampled;
    bool writes = warp->now.op->ptx->opcode == PTX_SUST;
    bool clashes = false;
    note_site(marked, writes, path_site(&warp->now));
    marked->has_plain = true;
    marked->saturated = writes ? 0 : marked->saturated;
    FOR_EACH_LANE (lane, lanes) {
        for (unsigned i = 0; i < texels->count[lane]; i++) {
            clashes |= mark_one(self, marked, texels->offsets[lane][i], texels->size,
                                writes ? writing : reading);
        }
    }
    if (clashes && reads_through_cache(warp->now.op))
        note_stale_read(self, marked, warp, lanes);
    if (clashes || marked_mixes_atomics(marked))
        journal_note_contended(self->journal, marked);
}

Listener journal_listener(Journal *journal) {
    static const Events events = {.ignores_shared = true,
                                  .worker_started = worker_started,
                                  .accessed = accessed,
                                  .sampled = sampled};
    return (Listener){&events, journal};
}

void journal_roll_back(Journal *journal) {
    undo_log_apply(&journal->undo_log);
}

void journal_free(Journal *journal) {
    VECTOR_EACH (each, journal->workers) {
        shadows_free(&(*each)->marked);
        scratch_free(&(*each)->scratch);
        free((*each)->by_pattern);
        free((*each)->by_op);
        free(*each);
    }
    VECTOR_FREE(journal->workers);
    VECTOR_FREE(journal->contended);
    undo_log_free(&journal->undo_log);
    free(journal);
}
