/* A launch is run speculatively, and rolled back if what was assumed turns out wrong.
 *
 * It is assumed that blocks can run on all cores. If anything is found, or two blocks meet at one
 * address, they run again in order, so findings never depend on timing. It is also assumed that no
 * allocation is contended, which is to have a byte that is written and touched a second time. Only
 * those that are need a record of each access for the race check. */
#ifndef CHECKS_SPECULATION_H
#define CHECKS_SPECULATION_H

#include "checks/checked_launch.h"
#include "checks/code_facts.h"
#include "checks/messages/tentative.h"
#include "checks/races/racy_loads.h"
#include "checks/shadow.h"
#include "machine/run.h"

struct Checks {
    Findings *findings;
    size_t launch_count; /* of those that have ended */
    struct UnsetMemory *unset;
    Table code_facts; /* by Kernel pointer */
    Map nans_sought;  /* likewise: each kernel is run again for a NaN only once */
    SlabPool slabs;
    pthread_mutex_t lock; /* for the next */
    Map absences;         /* what the source says of threads that miss a barrier */
};

typedef struct Speculation {
    Checks *checks;
    bool checks_are_on;
    const CodeFacts *facts;
    bool is_final; /* the launch cannot be rolled back, so nothing is assumed */

    /* Learnt from the runs before this one. */
    atomic_bool in_order;
    bool all_contended;
    Map contended; /* by allocation id */
    RacyLoads racy_loads;
    atomic_bool
        weighs_races; /* there is one, so the race check takes the time to spare harmless ones */
    atomic_bool records_all_reads; /* see races/phases.h */
    bool seeks_nan;

    /* Of this run. */
    Run *run;
    bool is_parallel;
    atomic_bool has_failed;
    Tentatives tentatives;
    struct Races *races; /* NULL if none can happen */
    Counters *counted;   /* by site: what the async check counts */
} Speculation;

/* Gives this run up. */
static inline void speculation_fail(Speculation *speculation, bool in_order) {
    speculation->in_order |= in_order;
    speculation->has_failed = true;
    run_stop(speculation->run, FAULT_NONE);
}

static inline bool speculation_is_contended(const Speculation *speculation,
                                            const Allocation *allocation) {
    return speculation->all_contended || map_find(&speculation->contended, allocation->id);
}

#endif
