/* The steps from a PTX function to a routine, in the order in which kernel.c takes them. */
#ifndef MACHINE_TRANSLATE_PASSES_H
#define MACHINE_TRANSLATE_PASSES_H

#include "machine/translate/dataflow.h"

/* Turns each instruction into operations. Every basic block gets an operation that ends it. */
void lower_function(Kernel *kernel, Routine *routine);

/* Orders the blocks so that "the lanes furthest behind go first" reunites a divergent warp. */
void order_blocks(Routine *routine);

/* Finds the loaded values that may never be used, and marks the places where they are. */
void mark_uses(Kernel *kernel, Routine *routine);

/* Finds the accesses through which threads talk to each other. */
void classify_sharing(Kernel *kernel, Routine *routine);

/* Finds the neighbouring accesses that ptxas would make one, or that copy one struct. */
void find_neighbours(Routine *routine);

/* Finds the registers that may be read unset, and gives every register its slot. */
void assign_slots(Kernel *kernel, Routine *routine);

/* Parts of assign_slots. The first is for a kernel's own routine, once `unset` is known. */
void find_invariants(Routine *routine, const Mentions *mentions);
void find_repeated_addresses(const Kernel *kernel, Routine *routine);
void list_actions(Routine *routine, const Mentions *mentions);

/* A new operation with room for its registers and no guard. */
Op op_new(OpKind kind, const PtxInstruction *ptx, uint32_t in_count, uint32_t out_count);

/* Makes `ops` the routine's code. The block that began at old index i begins at moved_to[i]. */
void routine_replace_ops(Routine *routine, Ops ops, const uint32_t *moved_to);

#endif
