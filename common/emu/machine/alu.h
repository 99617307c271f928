/* Arithmetic: every instruction whose results depend only on its operands, lane by lane.
 *
 * A handler computes all 32 lanes, whatever junk idle lanes hold, and never traps. The caller
 * keeps the old values of idle lanes. A result may be the very register of an operand of the same
 * width, but never overlaps one otherwise. Results are bit for bit the same on every host. */
#ifndef MACHINE_ALU_H
#define MACHINE_ALU_H

#include "machine/lanes.h"
#include "ptx/ptx.h"

enum { ALU_RESULTS = 4, ALU_SOURCES = 4 };

typedef struct {
    Slot source[ALU_SOURCES];
    Slot result[ALU_RESULTS];
    uint32_t mode; /* the handler's own: rounding, comparison, ... */
} AluOperands;

typedef void AluHandler(char *frame, const AluOperands *operands);

/* Inside a handler: all lanes of one operand. */
#define SOURCE(type, index) ((const type *)(frame + operands->source[index]))
#define RESULT(type, index) ((type *)(frame + operands->result[index]))

/* Results and sources are the instruction's operands in the order written, with {a, b} and p|q
 * flattened. The carry flag is a predicate that comes last among them. The caller puts constants
 * in registers of the types given here, and resolves `!p` and `_`. */
typedef struct {
    AluHandler *handler;
    uint32_t mode;
    uint8_t result_count, source_count;
    PtxType result_types[ALU_RESULTS], source_types[ALU_SOURCES];
    bool reads_carry, writes_carry;
    uint8_t flops; /* per lane; a fused multiply-add is two */
} AluChoice;

/* False if the instruction is not arithmetic, or is a form that is not supported. Covers mov,
 * with its packing and unpacking forms, but not cvta. A cvt to 8 or 16 bits extends its result to
 * 32 by the sign of the result's type. */
bool alu_choose(const PtxInstruction *instruction, AluChoice *choice);

/* The handler of mad.wide for 32-bit factors. */
AluHandler *alu_mad_wide(bool is_signed);

/* What an atom or red instruction leaves in memory that held `old`. */
typedef uint64_t AtomicHandler(uint64_t old, uint64_t b, uint64_t c);

/* NULL if not supported. Floating-point adds flush subnormals in global memory only. */
AtomicHandler *alu_choose_atomic(const PtxInstruction *instruction, bool in_global_memory);

#endif
