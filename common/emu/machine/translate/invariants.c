/* Finds work that need not be done again.
 *
 * A warp keeps its frame from one block to the next. So what comes from the arguments and threadIdx
 * alone is worked out once, and an unrolled loop's accesses through one register look at it once.
 */
#include "machine/translate/passes.h"

/* Each takes a register of its own, and a frame should stay in the host's cache. */
enum { MOST_INVARIANTS = 96 };

static bool is_invariant_special(PtxSpecial which) {
    return which <= SPECIAL_NTID_Z || (which >= SPECIAL_NCTAID_X && which <= SPECIAL_WARPID) ||
           (which >= SPECIAL_LANEMASK_EQ && which <= SPECIAL_LANEMASK_GT);
}

static bool may_be_unset(const Routine *routine, Register value) {
    VECTOR_EACH (unset, routine->unset)
        if (*unset == value)
            return true;
    return false;
}

static bool is_invariant(const Routine *routine, const Mentions *mentions, const Op *op) {
    const RegisterInfo *registers = routine->registers.items;
    bool is = (op->kind == OP_ALU || op->kind == OP_PARAMETER) && op_is_unguarded(op);
    for (uint32_t i = 0; is && i < op->in_count; i++)
        is = registers[op->in[i]].is_constant || registers[op->in[i]].is_invariant;
    for (uint32_t i = 0; is && i < op->out_count; i++)
        is = mentions->writers[op->out[i]].count == 1 && !registers[op->out[i]].is_input &&
             !may_be_unset(routine, op->out[i]);
    return is;
}

void find_invariants(Routine *routine, const Mentions *mentions) {
    RegisterInfo *registers = routine->registers.items;
    VECTOR_EACH (input, routine->specials) {
        if (!is_invariant_special(input->special))
            continue;
        registers[input->target].is_invariant = true;
        SpecialInput moved = *input;
        *input = routine->specials.items[routine->invariant_specials];
        routine->specials.items[routine->invariant_specials++] = moved;
    }
    unsigned found = 0;
    VECTOR_EACH (op, routine->ops) {
        if (found == MOST_INVARIANTS || !is_invariant(routine, mentions, op))
            continue;
        found++;
        op->is_invariant = true;
        for (uint32_t i = 0; i < op->out_count; i++)
            registers[op->out[i]].is_invariant = true;
    }
}

void find_repeated_addresses(const Kernel *kernel, Routine *routine) {
    /* 1 + the index of the first operation that used a pattern, and of the latest that wrote a
     * register. */
    uint32_t *used = NEW(uint32_t, kernel->pattern_count);
    uint32_t *written = NEW(uint32_t, routine->registers.count);
    for (uint32_t index = 0; index < routine->ops.count; index++) {
        Op *op = &routine->ops.items[index];
        if (op_accesses_memory(op)) {
            op->repeats_address = op->kind <= OP_ATOMIC && !op->ordering.is_bulk &&
                                  used[op->pattern] > written[op->in[0]];
            used[op->pattern] = used[op->pattern] ? used[op->pattern] : index + 1;
        }
        for (uint32_t i = 0; i < op->out_count; i++)
            written[op->out[i]] = index + 1;
    }
    free(written);
    free(used);
}
