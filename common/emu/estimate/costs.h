/* What ptxas makes of an instruction of the PTX, and what that costs the card. */
#ifndef ESTIMATE_COSTS_H
#define ESTIMATE_COSTS_H

#include "estimate/work.h"
#include "machine/translate/dataflow.h"

typedef struct {
    double instructions;
    Unit unit; /* which it keeps busy, besides the issue slots */
    double cycles;
    double latency; /* until its result; what global memory adds is only known when it runs */
    Cause cause;
    bool is_fenced; /* it has a branch for rare values, so nothing is moved across it */
} Cost;

/* What is known of a routine's registers before it runs. Each array is by register. */
typedef struct {
    Routine routine; /* a copy, whose `ops` are the unshared ones */
    Mentions mentions;
    bool *varies;          /* from one lane to another */
    bool *is_loaded;       /* it depends on what global memory holds */
    bool *is_unknown;      /* it depends on more than constants */
    bool *is_in_loop;      /* by operation */
    bool *is_folded;       /* by operation: unrolling leaves nothing of it */
    bool *is_kept;         /* by operation: a load that is dropped if it repeats one of its loop */
    size_t wide_constants; /* of 64 bits, which no instruction has room for */
} Values;

static inline bool is_wide_constant(const RegisterInfo *info) {
    return info->is_constant && info->value >> 32 && (uint32_t)info->value && ~info->value >> 32;
}

Values values_find(const Routine *routine, bool is_kernel);
void values_free(Values *values);

/* Fills in `is_folded` and `is_kept`. */
void folding_find(Values *values);

Cost cost_of(const Values *values, const Op *op);

#endif
