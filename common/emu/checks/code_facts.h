/* What the checks can tell from a kernel's code alone. It is worked out at the first launch. */
#ifndef CHECKS_CODE_FACTS_H
#define CHECKS_CODE_FACTS_H

#include "machine/state.h"

typedef struct {
    bool stores_follow; /* a barrier: shared memory may be written before the next one */
    bool updates;       /* a store of something made from what its address held */
    bool replaces;      /* a load, or the store to the same place that is certain to follow it */
    bool only_copies;   /* a store of what was loaded elsewhere, as when a tile is filled */
    bool is_uniform;    /* a store of the same value in all threads */
    bool drops_result;  /* a call of atomicAdd or its kin, as -G has, whose result is unused */
    bool only_offers;   /* a load that leads to atomicMin or its kin, and into no store */
} OpFacts;

typedef struct {
    bool stores_first;      /* shared memory may be written before the first barrier */
    bool signals;           /* some thread acts on what another's atomic or volatile store left */
    bool signals_in_shared; /* and one may wait for that in shared memory */
    bool only_marks;        /* all threads store the same values, some after testing for them */
    bool has_barriers;
    bool has_mbarriers; /* that it waits at */
    bool has_floats;
    bool halves;   /* it has barriers and a loop that halves or doubles a stride */
    OpFacts ops[]; /* by id */
} CodeFacts;

CodeFacts *code_facts_new(const Kernel *kernel);

/* atomicAdd(p, 0) and atomicOr(p, 0) are how older code reads past the cache. */
static inline bool atomic_only_reads(const Path *path, unsigned lane) {
    const Op *op = path->op;
    return op->used_elements && (ptx_has(op->ptx, MOD_ADD) || ptx_has(op->ptx, MOD_OR)) &&
           !frame_read(path->frame, op->in[1], lane);
}

#endif
