/* Gives registers their places in a frame. Temporaries share slots, which keeps a warp's working
 * set in the host's first-level cache. */
#include "machine/translate/passes.h"
#include "support/map.h"

#include <string.h>

enum { LINE = 64 };

static bool may_wait(const Op *op) {
    return op->kind > OP_BRANCH && op->kind < OP_RETURN;
}

/* Other lanes run while some wait, so what a waiting operation holds is never a temporary. */
static void find_temporaries(Routine *routine, const Mentions *mentions) {
    const Op *ops = routine->ops.items;
    for (uint32_t i = routine->ops.count, block_end = 0; i-- > 0;) {
        block_end = op_ends_block(&ops[i]) ? i : block_end;
        for (uint32_t j = 0; j < ops[i].out_count; j++) {
            Register value = ops[i].out[j];
            RegisterInfo *info = &routine->registers.items[value];
            info->is_temporary = mentions->writers[value].count == 1 && !info->is_input &&
                                 op_guard(&ops[i]) == ALWAYS && !may_wait(&ops[i]);
            VECTOR_EACH (reader, mentions->readers[value]) {
                info->is_temporary &=
                    *reader > i && *reader <= block_end && !may_wait(&ops[*reader]);
            }
        }
    }
}

static void set_bit(uint64_t *bits, uint32_t index, bool value) {
    bits[index / 64] &= ~((uint64_t)1 << index % 64);
    bits[index / 64] |= (uint64_t)value << index % 64;
}

/* Steps a set of live registers backward over one operation. `bit` is 0 for those of no interest.
 */
static void step_back(const Op *op, const uint32_t *bit, uint64_t *live) {
    for (uint32_t i = 0; i < op->out_count && op_guard(op) == ALWAYS; i++)
        set_bit(live, bit[op->out[i]], false);
    for (uint32_t i = 0; i <= op->in_count; i++)
        set_bit(live, bit[op->in[i]], true);
}

/* The registers that are live on entry, other than inputs. */
static void find_unset(Routine *routine) {
    const Op *ops = routine->ops.items;
    uint32_t *bit = NEW(uint32_t, routine->registers.count);
    uint32_t *block = NEW(uint32_t, routine->ops.count);
    uint32_t bits = 1;
    uint32_t blocks = 0;
    for (size_t i = 0; i < routine->registers.count; i++) {
        const RegisterInfo *info = &routine->registers.items[i];
        bit[i] = info->is_input || info->is_temporary ? 0 : bits++;
    }
    for (size_t i = 0; i < routine->ops.count; i++) {
        block[i] = blocks;
        blocks += op_ends_block(&ops[i]);
    }
    size_t words = bits / 64 + 1;
    uint64_t *live_in = NEW(uint64_t, (blocks + 1) * words);
    uint64_t *live = live_in + blocks * words;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = routine->ops.count; i-- > 0;) {
            uint32_t successors[2];
            if (op_ends_block(&ops[i])) {
                memset(live, 0, words * sizeof *live);
                for (unsigned n = op_successors(&ops[i], successors); n-- > 0;)
                    for (size_t word = 0; word < words; word++)
                        live[word] |= live_in[block[successors[n]] * words + word];
            }
            step_back(&ops[i], bit, live);
            if (i == 0 || op_ends_block(&ops[i - 1])) {
                changed |= memcmp(&live_in[block[i] * words], live, words * sizeof *live) != 0;
                memcpy(&live_in[block[i] * words], live, words * sizeof *live);
            }
        }
    }
    for (Register i = 0; i < routine->registers.count; i++)
        if (bit[i] && (live_in[bit[i] / 64] >> bit[i] % 64 & 1))
            VECTOR_PUSH(routine->unset, i);
    free(live_in);
    free(block);
    free(bit);
}

/* Accesses through one register with one size have the same pattern of lanes, and share it. */
static void number_operations(Kernel *kernel, Routine *routine) {
    Map patterns = {0};
    uint32_t cost = 0;
    VECTOR_EACH (op, routine->ops) {
        op->id = kernel->op_count++;
        cost += !op->is_helper;
        if (op_ends_block(op)) {
            op->cost = cost;
            cost = 0;
        } else if (op_accesses_memory(op)) {
            uint64_t key = (uint64_t)op->in[0] << 32 | op->kind << 16 | op->size;
            uint64_t *known = map_slot(&patterns, key);
            *known = *known ? *known : ++kernel->pattern_count;
            op->pattern = *known - 1;
        }
    }
    map_free(&patterns);
}

static bool can_be_in_series(const Op *op) {
    return op->kind == OP_LOAD && op->narrow_address && op->element_size == 4 &&
           op_guard(op) == ALWAYS && !op->ordering.is_strong && !op->ordering.is_bulk;
}

static bool can_follow(const Routine *routine, const Op *op, const Op *leader) {
    bool writes_temporaries = true;
    for (uint32_t i = 0; i < op->out_count; i++)
        writes_temporaries &= routine->registers.items[op->out[i]].is_temporary;
    return can_be_in_series(op) && writes_temporaries && op->site == leader->site &&
           (!op->counted_size || op->counted_size == leader->counted_size) &&
           llabs(op->offset - leader->offset) < SHARED_MIDDLE &&
           (op->offset - leader->offset) % op->size == 0;
}

static void lead_series(const Routine *routine, Op *leader) {
    Series *series = &leader->series;
    for (Op *op = leader + 1; series->followers < UINT16_MAX && !op_ends_block(op); op++) {
        for (uint32_t i = 0; i < op[-1].out_count; i++)
            if (op[-1].out[i] == leader->in[0])
                return;
        if (!op_accesses_memory(op) || op->pattern != leader->pattern)
            continue;
        if (!can_follow(routine, op, leader))
            return;
        int32_t offset = (int32_t)(op->offset - leader->offset);
        op->is_follower = true;
        series->followers++;
        series->counted += op->counted_size != 0;
        series->low = offset < series->low ? offset : series->low;
        series->high = offset > series->high ? offset : series->high;
    }
}

static void keep_unshared(Routine *routine) {
    VECTOR_EACH (op, routine->ops) {
        Op copy = *op;
        copy.in = NEW(Register, op->in_count + 1 + op->out_count);
        copy.out = copy.in + op->in_count + 1;
        memcpy(copy.in, op->in, (op->in_count + 1) * sizeof(Register));
        memcpy(copy.out, op->out, op->out_count * sizeof(Register));
        VECTOR_PUSH(routine->ops_unshared, copy);
    }
}

static bool shares_slot(const RegisterInfo *info) {
    return info->is_temporary && !info->is_invariant;
}

/* Renames each temporary to one whose value is no longer wanted. */
static void reuse_temporaries(Routine *routine, const Mentions *mentions) {
    const RegisterInfo *registers = routine->registers.items;
    Register *renamed = NEW(Register, routine->registers.count);
    Registers spare[3] = {0}; /* by width / 4 */
    Registers finished = {0};
    for (uint32_t index = 0; index < routine->ops.count; index++) {
        Op *op = &routine->ops.items[index];
        for (uint32_t i = 0; i <= op->in_count; i++) {
            Register value = op->in[i];
            const PtxIndices *readers = &mentions->readers[value];
            op->in[i] = shares_slot(&registers[value]) ? renamed[value] : value;
            if (shares_slot(&registers[value]) && readers->items[readers->count - 1] == index)
                VECTOR_PUSH(finished, value);
        }
        for (uint32_t i = 0; i < op->out_count; i++) {
            Register value = op->out[i];
            Registers *pool = &spare[registers[value].width / 4];
            if (shares_slot(&registers[value])) {
                op->out[i] = renamed[value] = pool->count ? pool->items[--pool->count] : value;
                if (!mentions->readers[value].count)
                    VECTOR_PUSH(finished, value);
            }
        }
        VECTOR_EACH (value, finished) {
            if (renamed[*value]) {
                VECTOR_PUSH(spare[registers[*value].width / 4], renamed[*value]);
                renamed[*value] = 0;
            }
        }
        finished.count = 0;
    }
    for (size_t i = 0; i < COUNT_OF(spare); i++)
        VECTOR_FREE(spare[i]);
    VECTOR_FREE(finished);
    free(renamed);
}

static void lay_out_frame(Routine *routine) {
    Mentions mentions = mentions_find(routine);
    size_t end = FIRST_SLOT;
    for (uint8_t width = 0; width <= 8; width += 4) {
        for (Register i = 0; i < routine->registers.count; i++) {
            RegisterInfo *info = &routine->registers.items[i];
            bool is_used = info->is_input || mentions.readers[i].count || mentions.writers[i].count;
            if (info->width == width && is_used) {
                info->slot = end;
                end += width ? (size_t)width * WARP_SIZE : sizeof(Lanes);
            }
        }
        end = (end + LINE - 1) / LINE * LINE;
    }
    routine->frame_bytes = end;
    mentions_free(&mentions);
}

static void bind_operands(const Routine *routine, Op *op) {
    const RegisterInfo *registers = routine->registers.items;
    op->guard_slot = registers[op_guard(op)].slot;
    op->writes_temporaries = true;
    for (uint32_t i = 0; i < op->in_count; i++)
        if (op->kind == OP_STORE && i > 0)
            op->operands.result[i - 1] = registers[op->in[i]].slot;
        else if (i < ALU_SOURCES)
            op->operands.source[i] = registers[op->in[i]].slot;
    for (uint32_t i = 0; i < op->out_count && i < ALU_RESULTS; i++) {
        op->operands.result[i] = registers[op->out[i]].slot;
        op->writes_temporaries &= registers[op->out[i]].is_temporary;
    }
    op->is_syncwarp = op->kind == OP_COLLECTIVE && op->ptx->opcode == PTX_BAR;
    op->is_ballot = op->kind == OP_COLLECTIVE && ptx_has(op->ptx, MOD_BALLOT);
    op->access = op->kind >= OP_LOAD && op->kind <= OP_USE ? access_choose(op) : NULL;
}

void assign_slots(Kernel *kernel, Routine *routine) {
    Mentions mentions = mentions_find(routine);
    if (!kernel->module->keeps_registers)
        find_temporaries(routine, &mentions);
    find_unset(routine);
    if (!kernel->module->keeps_registers && !routine->index)
        find_invariants(routine, &mentions);
    number_operations(kernel, routine);
    find_repeated_addresses(kernel, routine);
    VECTOR_EACH (op, routine->ops)
        if (can_be_in_series(op) && !op->is_follower)
            lead_series(routine, op);
    keep_unshared(routine);
    reuse_temporaries(routine, &mentions);
    lay_out_frame(routine);
    VECTOR_EACH (op, routine->ops) {
        bind_operands(routine, op);
        uint32_t successors[2];
        for (unsigned n = op_ends_block(op) ? op_successors(op, successors) : 0; n-- > 0;)
            op->successors[n] = &routine->ops.items[successors[n]];
    }
    list_actions(routine, &mentions);
    mentions_free(&mentions);
}
