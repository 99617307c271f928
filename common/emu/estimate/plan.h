/* A kernel as the timing model sees it: basic blocks, with what each costs. */
#ifndef ESTIMATE_PLAN_H
#define ESTIMATE_PLAN_H

#include "estimate/costs.h"

/* An access keeps its place behind the earlier stores that it might meet. */
typedef enum { ALIAS_NONE, ALIAS_GLOBAL, ALIAS_SHARED, ALIASES } Alias;

typedef struct {
    const Op *op; /* the unshared one */
    Cost cost;
    uint32_t site; /* 0 in a function that has no line of the user's */
    Alias alias;
    bool is_issued;     /* it is not folded into another */
    bool is_plain;      /* its latency is its cost's, and only registers hold it back */
    bool is_kept;       /* as in Values */
    bool is_aggregated; /* an atomic of which ptxas makes one for the whole warp */
} Step;

typedef struct {
    const Step *first, *last;
    uint32_t registers; /* where its routine's start, among the kernel's */
    double demand[OWN_UNITS];
    double pace;   /* cycles an instruction, for a warp alone that need not wait */
    double spills; /* loads and stores */
    /* How many times it runs before ptxas stops moving instructions across its end: 1 for most,
     * more for a loop that ptxas unrolls, and 0, for never, if it ends in no real branch. */
    uint32_t window;
    double branch_cycles;
    bool forgets;              /* it does something, and has no load that is kept */
    uint32_t skipped_accesses; /* under its branch, if that becomes predicates */
} BasicBlock;

typedef struct {
    Step *steps;        /* by the operation's id */
    BasicBlock *blocks; /* by the id of the operation that ends it */
    uint32_t register_count;
    bool follows_data; /* a branch or an address depends on what memory holds */
} Plan;

Plan *plan_new(const Kernel *kernel);

#endif
