/* Finds which registers differ between lanes, and which depend on data. */
#include "estimate/costs.h"

static bool names_a_thread(PtxSpecial special) {
    return special <= SPECIAL_TID_Z || special == SPECIAL_LANEID ||
           (special >= SPECIAL_LANEMASK_EQ && special <= SPECIAL_LANEMASK_GT);
}

static bool makes_variety(const Op *op) {
    return op->kind == OP_ATOMIC || op->kind == OP_CALL || op->kind == OP_COLLECTIVE ||
           op->space == SPACE_LOCAL;
}

static bool brings_data(const Op *op) {
    return (op_accesses_memory(op) && op->space != SPACE_CONST) || op->kind == OP_TEXTURE ||
           op->kind == OP_CALL;
}

static bool is_opaque(const Op *op) {
    return op->kind != OP_ALU;
}

static void spread(const Values *values, bool *marked, bool is_source(const Op *)) {
    const Ops *ops = &values->routine.ops;
    Registers open = {0};
    VECTOR_EACH (op, *ops)
        for (uint32_t i = 0; i < op->out_count; i++)
            marked[op->out[i]] |= is_source(op);
    for (Register i = 0; i < values->routine.registers.count; i++)
        if (marked[i])
            VECTOR_PUSH(open, i);
    while (open.count) {
        const PtxIndices *readers = &values->mentions.readers[open.items[--open.count]];
        VECTOR_EACH (index, *readers) {
            const Op *reader = &ops->items[*index];
            for (uint32_t i = 0; i < reader->out_count; i++) {
                if (!marked[reader->out[i]])
                    VECTOR_PUSH(open, reader->out[i]);
                marked[reader->out[i]] = true;
            }
        }
    }
    VECTOR_FREE(open);
}

static bool *find_loops(const Ops *ops) {
    bool *is_in_loop = NEW(bool, ops->count);
    size_t head = ops->count;
    for (size_t i = ops->count; i-- > 0;) {
        uint32_t successors[2];
        for (unsigned n = op_ends_block(&ops->items[i]) ? op_successors(&ops->items[i], successors)
                                                        : 0;
             n-- > 0;)
            head = successors[n] < head && successors[n] <= i ? successors[n] : head;
        is_in_loop[i] = head <= i;
    }
    return is_in_loop;
}

Values values_find(const Routine *routine, bool is_kernel) {
    Values values = {.routine = *routine,
                     .varies = NEW(bool, routine->registers.count),
                     .is_loaded = NEW(bool, routine->registers.count),
                     .is_unknown = NEW(bool, routine->registers.count)};
    values.routine.ops = routine->ops_unshared;
    values.mentions = mentions_find(&values.routine);
    values.is_in_loop = find_loops(&values.routine.ops);
    VECTOR_EACH (info, routine->registers)
        values.wide_constants += is_wide_constant(info);
    VECTOR_EACH (input, routine->specials)
        values.varies[input->target] = names_a_thread(input->special);
    VECTOR_EACH (parameter, routine->parameters)
        values.varies[*parameter] = values.is_loaded[*parameter] = !is_kernel;
    for (Register i = 0; i < routine->registers.count; i++)
        values.is_unknown[i] =
            routine->registers.items[i].is_input && !routine->registers.items[i].is_constant;
    VECTOR_EACH (parameter, routine->parameters)
        values.is_unknown[*parameter] = true;
    spread(&values, values.is_unknown, is_opaque);
    spread(&values, values.varies, makes_variety);
    spread(&values, values.is_loaded, brings_data);
    folding_find(&values);
    return values;
}

void values_free(Values *values) {
    mentions_free(&values->mentions);
    free(values->is_in_loop);
    free(values->is_kept);
    free(values->is_folded);
    free(values->is_unknown);
    free(values->varies);
    free(values->is_loaded);
}
