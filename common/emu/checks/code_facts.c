/* Studies a kernel's code for the checks. */
#include "checks/code_facts.h"

#include <string.h>

#include "machine/translate/dataflow.h"

/* How far a test may lie from the store that it spares. */
enum { REACH = 64 };

/* Whether a load leads on to a store at the same address. */
static bool is_stored_later(const Routine *routine, const Mentions *mentions, const Op *load) {
    uint32_t start = load - routine->ops.items;
    bool is_reached[REACH] = {true};
    for (uint32_t i = 0; i < REACH; i++) {
        if (!is_reached[i])
            continue;
        const Op *op = load + i;
        if (op->kind == OP_STORE && is_same_address(routine, mentions, load, op))
            return true;
        uint32_t successors[2] = {start + i + 1};
        for (unsigned n = op_ends_block(op) ? op_successors(op, successors) : 1; n-- > 0;)
            if (successors[n] - start < REACH)
                is_reached[successors[n] - start] = true;
    }
    return false;
}

/* `if (level[v] == NONE) level[v] = next`, as in a breadth-first search. If a kernel stores nothing
 * but such marks, a stale read costs it only a repeated store. */
static bool only_marks(const Routine *routine, const Mentions *mentions, const bool *decides) {
    bool tests_first = false;
    VECTOR_EACH (op, routine->ops) {
        if (op->kind == OP_ATOMIC || op->kind == OP_CALL || op->kind == OP_TEXTURE)
            return false;
        for (uint32_t i = 1; op->kind == OP_STORE && i < op->in_count; i++)
            if (!is_same_in_all_threads(routine, mentions, op->in[i]))
                return false;
        tests_first |=
            op->kind == OP_LOAD && decides[op->out[0]] && is_stored_later(routine, mentions, op);
    }
    return tests_first;
}

/* A search through the values that one is made from, or goes into. */
enum { MOST_FOLLOWED = 64 };
typedef struct {
    Register values[MOST_FOLLOWED];
    unsigned count;
} Slice;

static void slice_add(Slice *slice, Register value) {
    for (unsigned i = 0; i < slice->count; i++)
        if (slice->values[i] == value)
            return;
    if (slice->count < MOST_FOLLOWED)
        slice->values[slice->count++] = value;
}

static bool is_copy(const Op *op) {
    return op->ptx->opcode == PTX_MOV || op->ptx->opcode == PTX_SELP || op->ptx->opcode == PTX_CVT;
}

static void study_store(OpFacts *facts, const Routine *routine, const Mentions *mentions,
                        const Op *store) {
    Slice slice = {0};
    bool computes = false, loads = false;
    facts->is_uniform = true;
    for (uint32_t i = 1; i < store->in_count; i++) {
        slice_add(&slice, store->in[i]);
        facts->is_uniform &= is_same_in_all_threads(routine, mentions, store->in[i]);
    }
    for (unsigned n = 0; n < slice.count; n++) {
        VECTOR_EACH (index, mentions->writers[slice.values[n]]) {
            const Op *op = &routine->ops.items[*index];
            loads |= op->kind == OP_LOAD;
            facts->updates |= op->kind == OP_LOAD && is_same_address(routine, mentions, op, store);
            computes |= op->kind == OP_CALL || (op->kind == OP_ALU && !is_copy(op));
            for (uint32_t i = 0; i < op->in_count && (op->kind == OP_ALU || op->kind == OP_CALL);
                 i++)
                if (routine->registers.items[op->in[i]].width)
                    slice_add(&slice, op->in[i]);
        }
    }
    facts->only_copies = loads && !computes && !facts->updates;
}

static bool is_idempotent(const Kernel *kernel, const Routine *routine, const Op *op) {
    return op->kind == OP_ATOMIC ? is_idempotent_atomic(op->ptx)
                                 : calls_idempotent_atomic(kernel, routine, op);
}

/* `atomicMin(&d[w], d[v] + 1)`, as in a search for shortest paths. A stale value is only a worse
 * offer, which a later round makes good. */
static bool only_offers(const Kernel *kernel, const Routine *routine, const Mentions *mentions,
                        const Op *load) {
    Slice slice = {0};
    for (uint32_t i = 0; i < load->out_count; i++)
        slice_add(&slice, load->out[i]);
    for (unsigned n = 0; n < slice.count; n++) {
        VECTOR_EACH (index, mentions->readers[slice.values[n]]) {
            const Op *op = &routine->ops.items[*index];
            if (is_idempotent(kernel, routine, op))
                continue;
            if (op->kind == OP_STORE || op->kind == OP_ATOMIC || op->kind == OP_RETURN)
                return false;
            for (uint32_t i = 0; i < op->out_count; i++)
                slice_add(&slice, op->out[i]);
        }
    }
    return slice.count < MOST_FOLLOWED;
}

static bool drops_atomic_result(const Kernel *kernel, const Routine *routine,
                                const Mentions *mentions, const Op *call) {
    static const char *const names[] = {"9atomicAdd", "9atomicSub", "9atomicInc", "10atomicExch"};
    const Routine *callee = op_callee(kernel, routine, call);
    bool is_atomic = calls_idempotent_atomic(kernel, routine, call);
    for (size_t i = 0; callee && i < COUNT_OF(names); i++)
        is_atomic |= strstr(callee->function->name, names[i]) != NULL;
    Slice slice = {0};
    for (uint32_t i = 0; i < call->out_count && is_atomic; i++)
        slice_add(&slice, call->out[i]);
    for (unsigned n = 0; n < slice.count; n++) {
        VECTOR_EACH (index, mentions->readers[slice.values[n]]) {
            const Op *op = &routine->ops.items[*index];
            if (op->kind != OP_ALU || op->out_count != 1)
                return false;
            slice_add(&slice, op->out[0]);
        }
    }
    return is_atomic && slice.count < MOST_FOLLOWED;
}

static bool is_plain_global(const Op *op) {
    return op->space == SPACE_GLOBAL && op_is_unguarded(op) && !op->ordering.is_strong &&
           !op->ordering.is_bulk && !op->pairing && !ptx_has(op->ptx, MOD_NC);
}

static void pair_with_store(CodeFacts *facts, const Op *load) {
    for (const Op *op = load + 1; op - load < REACH && !op_ends_block(op); op++) {
        for (uint32_t i = 0; i < op[-1].out_count; i++)
            if (op[-1].out[i] == load->in[0])
                return;
        if (op->kind == OP_STORE && is_plain_global(op) && op->in[0] == load->in[0] &&
            op->offset == load->offset && op->size == load->size) {
            facts->ops[load->id].replaces = facts->ops[op->id].replaces = true;
            return;
        }
    }
}

static void study_accesses(CodeFacts *facts, const Kernel *kernel, const Routine *routine,
                           const Mentions *mentions) {
    bool offer_follows = false;
    for (const Op *op = routine->ops.items + routine->ops.count; op-- > routine->ops.items;) {
        offer_follows |= is_idempotent(kernel, routine, op);
        if (op->kind == OP_STORE && op->space != SPACE_LOCAL)
            study_store(&facts->ops[op->id], routine, mentions, op);
        if (op->kind == OP_CALL)
            facts->ops[op->id].drops_result = drops_atomic_result(kernel, routine, mentions, op);
        if (op->kind == OP_LOAD && is_plain_global(op))
            pair_with_store(facts, op);
        if (op->kind == OP_LOAD && offer_follows)
            facts->ops[op->id].only_offers = only_offers(kernel, routine, mentions, op);
    }
}

/* `stride /= 2` or `stride *= 2`: the value that is shifted is one that a loop assigns again. */
static bool halves_stride(const Routine *routine, const Mentions *mentions, const Op *op) {
    PtxOpcode opcode = op->ptx->opcode;
    bool shifts = opcode == PTX_SHR || opcode == PTX_SHL;
    if (op->kind != OP_ALU || op->in_count != 2 ||
        !(shifts || opcode == PTX_DIV || opcode == PTX_MUL))
        return false;
    const RegisterInfo *by = &routine->registers.items[op->in[1]];
    const Op *copy = formula_of(routine, mentions, op->in[0]);
    Register value = copy && copy->ptx->opcode == PTX_MOV ? copy->in[0] : op->in[0];
    return by->is_constant && by->value == (shifts ? 1 : 2) && mentions->writers[value].count > 1;
}

static bool may_be_shared(const Op *op) {
    return op->space == SPACE_SHARED || op->space == SPACE_GENERIC;
}

static bool is_whole_barrier(const Routine *routine, const Op *op) {
    const RegisterInfo *count = &routine->registers.items[op->in[1]];
    return count->is_constant && count->value == 0;
}

/* Between barriers with no store to shared memory, its loads need no watching. */
static void find_stores_after_barriers(CodeFacts *facts, const Routine *routine) {
    size_t count = routine->ops.count;
    bool *stores = NEW(bool, count + 1); /* from here on, before a barrier */
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = count; i-- > 0;) {
            const Op *op = &routine->ops.items[i];
            bool writes = op->kind == OP_STORE || op->kind == OP_ATOMIC;
            bool found = (writes && may_be_shared(op)) || op->kind == OP_ASYNC_WAIT ||
                         op->kind == OP_CALL || op->kind == OP_RETURN;
            uint32_t successors[2];
            if (op->kind == OP_BARRIER) {
                facts->ops[op->id].stores_follow = stores[op->next];
                found = !is_whole_barrier(routine, op);
            } else if (op_ends_block(op)) {
                for (unsigned n = op_successors(op, successors); n-- > 0;)
                    found |= stores[successors[n]];
            } else {
                found |= stores[i + 1];
            }
            changed |= found != stores[i];
            stores[i] = found;
        }
    }
    facts->stores_first |= routine->function->is_kernel && stores[0];
    free(stores);
}

static void study(CodeFacts *facts, const Kernel *kernel, const Routine *routine) {
    Mentions mentions = mentions_find(routine);
    bool *decides = find_deciding(routine, &mentions);
    facts->only_marks |= routine->function->is_kernel && only_marks(routine, &mentions, decides);
    find_stores_after_barriers(facts, routine);
    study_accesses(facts, kernel, routine, &mentions);
    VECTOR_EACH (op, routine->ops) {
        facts->has_floats |= op->kind == OP_ALU && op->ptx->types[0] >= TYPE_F32;
        facts->halves |= halves_stride(routine, &mentions, op);
        facts->has_mbarriers |= op->kind == OP_LOAD && op->ordering.is_mbarrier;
        facts->has_barriers |= op->kind == OP_BARRIER;
        facts->signals |= op->kind == OP_SYNC && op->offset == SYNC_CLUSTER_ARRIVE;
        facts->signals |= op->kind == OP_ATOMIC ? op->used_elements
                                                : op->kind == OP_LOAD && op->ordering.is_strong;
        facts->signals_in_shared |=
            may_be_shared(op) &&
            (op->kind == OP_ATOMIC ? decides[op->out[0]] || op->ordering.releases
                                   : op->kind == OP_LOAD && op->ordering.is_strong);
    }
    free(decides);
    mentions_free(&mentions);
}

CodeFacts *code_facts_new(const Kernel *kernel) {
    CodeFacts *facts = must_allocate(1, sizeof(CodeFacts) + kernel->op_count * sizeof(OpFacts));
    VECTOR_EACH (routine, kernel->routines) {
        Routine unshared = **routine;
        unshared.ops = unshared.ops_unshared;
        study(facts, kernel, &unshared);
    }
    facts->halves &= facts->has_barriers;
    return facts;
}
