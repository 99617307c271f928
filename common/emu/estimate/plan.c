/* Prices a kernel's basic blocks, and foresees where ptxas unrolls, predicates and spills. */
#include "estimate/plan.h"

#include <math.h>

/* ptxas turns a branch round so few instructions into predicates, and unrolls so short a loop. */
enum { MOST_PREDICATED = 7, MOST_UNROLLED = 32, UNROLLING = 4 };

/* A branch holds a warp up for as long as so many additions would. */
enum { BRANCH_DELAY = 4 };

static Alias alias_of(const Op *op) {
    if (!op_accesses_memory(op) || op->kind == OP_USE || ptx_has(op->ptx, MOD_NC) ||
        op->ptx->opcode == PTX_CP || op->space == SPACE_CONST || op->space == SPACE_PARAM)
        return ALIAS_NONE;
    return op->space == SPACE_SHARED || op->space == SPACE_LOCAL ? ALIAS_SHARED : ALIAS_GLOBAL;
}

static bool is_aggregated(const Values *values, const Op *op) {
    return op->kind == OP_ATOMIC && !values->varies[op->in[0]] && op->ptx->types[0] < TYPE_F16 &&
           !ptx_has(op->ptx, MOD_CAS) && !ptx_has(op->ptx, MOD_EXCH) &&
           (op->size == 4 || !values->varies[op->in[1]]);
}

static bool follows_data(const Values *values, const Op *op) {
    bool has_place = op_accesses_memory(op) || op->kind == OP_TEXTURE;
    uint32_t places = op->kind == OP_TEXTURE ? 1 + op->size : has_place;
    for (uint32_t i = 0; i < places; i++)
        if (values->is_loaded[op->in[i]])
            return true;
    return (has_place || op->kind == OP_BRANCH) && values->is_loaded[op_guard(op)];
}

/* nvcc gives no line to code that it merged from several. That goes with the code before it. */
static void add_steps(Plan *plan, const Values *values) {
    uint32_t site = 0;
    VECTOR_EACH (op, values->routine.ops) {
        site = op->site ? op->site : site;
        plan->steps[op->id] = (Step){
            .op = op,
            .cost = cost_of(values, op),
            .site = site,
            .alias = alias_of(op),
            .is_plain = op->kind == OP_ALU || op->kind == OP_PARAMETER || op->kind == OP_USE ||
                        (op_ends_block(op) && op->ptx->opcode != PTX_MATCH),
            .is_kept = values->is_kept[op - values->routine.ops.items],
            .is_aggregated = is_aggregated(values, op)};
        plan->steps[op->id].is_issued = plan->steps[op->id].cost.instructions > 0;
        plan->follows_data |= follows_data(values, op);
    }
}

static double instructions_in(const Step *first, const Step *end) {
    double count = 0;
    for (const Step *step = first; step < end; step++)
        count += step->cost.instructions;
    return count;
}

static bool skips_little(const Step *steps, const Step *branch) {
    const Op *op = branch->op;
    const Step *join = &steps[op->target > op->next ? op->target : op->next];
    if (join <= branch || &steps[op->target < op->next ? op->target : op->next] <= branch)
        return false;
    double count = 0;
    for (const Step *step = branch + 1; step < join; step++) {
        count += step->cost.instructions;
        if (count > MOST_PREDICATED || (op_ends_block(step->op) && step->op->kind != OP_JUMP))
            return false;
    }
    return true;
}

static const Op *last_writer(const BasicBlock *block, Register value) {
    for (const Step *step = block->last; step >= block->first; step--)
        for (uint32_t i = 0; i < step->op->out_count; i++)
            if (step->op->out[i] == value)
                return step->op;
    return NULL;
}

static bool is_counter(const Values *values, const Op *op) {
    return op && op->ptx->opcode == PTX_ADD && op->in_count == 2 && op->in[0] == op->out[0] &&
           values->routine.registers.items[op->in[1]].is_constant;
}

/* A short loop of one basic block, which counts by a constant to a bound that does not change. */
static bool is_unrolled(const Values *values, const Step *steps, const BasicBlock *block) {
    const Op *end = block->last->op, *test = last_writer(block, op_guard(end));
    if ((&steps[end->target] != block->first && &steps[end->next] != block->first) || !test ||
        test->ptx->opcode != PTX_SETP || instructions_in(block->first, block->last) > MOST_UNROLLED)
        return false;
    const Op *left = last_writer(block, test->in[0]), *right = last_writer(block, test->in[1]);
    return (!left || !right) && is_counter(values, left ? left : right);
}

static void choose_window(const Values *values, const Step *steps, BasicBlock *block) {
    const Op *end = block->last->op;
    bool goes_back = end->kind == OP_JUMP && &steps[end->next] <= block->last;
    if (end->kind == OP_COLLECTIVE || (end->kind == OP_JUMP && !goes_back) ||
        (end->kind == OP_BRANCH && skips_little(steps, block->last)))
        block->window = 0;
    else
        block->window = end->kind == OP_BRANCH && is_unrolled(values, steps, block) ? UNROLLING : 1;
    if (block->window && end->kind != OP_BARRIER && end->kind != OP_EXIT)
        block->branch_cycles = BRANCH_DELAY * card.integer_latency;
}

/* The rounds of an unrolled loop share its test. Predicated instructions are issued whether or not
 * any lane wants them. A real branch that may split a warp also marks where it is to meet again. */
static void price_branch(const Values *values, Step *steps, Step *branch, BasicBlock *block) {
    const Op *op = branch->op;
    Step *join = &steps[op->target > op->next ? op->target : op->next];
    if (block->window == 0) {
        branch->cost.instructions = instructions_in(branch + 1, join);
        for (Step *step = branch + 1; step < join; step++) {
            block->skipped_accesses += step->alias && step->cost.instructions > 0;
            step->cost.instructions = 0;
        }
    } else if (block->window > 1) {
        branch->cost.instructions = 0;
        branch[-1].cost.instructions /= 2;
    } else if (values->varies[op_guard(op)] && &steps[op->target] > branch &&
               &steps[op->next] > branch) {
        branch->cost.instructions += 1;
    }
}

static void add_up(BasicBlock *block, const KernelInfo *info) {
    double instructions = instructions_in(block->first, block->last + 1);
    block->forgets = block->last->op->kind != OP_JUMP || block->first != block->last;
    for (const Step *step = block->first; step <= block->last; step++) {
        block->demand[step->cost.unit] += step->cost.cycles;
        block->forgets &= !step->is_kept;
    }
    /* Of the values in use, the spilled share must be fetched and put back. ptxas spills the least
     * used first. */
    double spilled = (double)info->spilled_bytes / 4;
    double share = spilled / (spilled + (double)info->registers);
    block->spills = instructions * share * fmin(2 * share, 1);
    block->demand[UNIT_ISSUE] = (instructions + block->spills) / SCHEDULERS;
    double alone = 0;
    for (Unit unit = 0; unit < (Unit)PIPES; unit++)
        alone = fmax(alone, SCHEDULERS * block->demand[unit]);
    block->pace = instructions > 0 ? alone / instructions : 0;
}

static void add_routine(Plan *plan, const Kernel *kernel, const Routine *routine) {
    Values values = values_find(routine, routine->index == 0);
    add_steps(plan, &values);
    Step *steps = &plan->steps[routine->ops.items[0].id];
    Step *first = steps;
    /* A thread first reads its indices, and sets up its stack. */
    steps->cost.instructions += routine->index ? 0 : 2 + (double)routine->specials.count;
    for (Step *step = steps; step < steps + routine->ops.count; step++) {
        if (!op_ends_block(step->op))
            continue;
        BasicBlock *block = &plan->blocks[step->op->id];
        *block = (BasicBlock){.first = first, .last = step, .registers = plan->register_count};
        choose_window(&values, steps, block);
        if (step->op->kind == OP_BRANCH)
            price_branch(&values, steps, step, block);
        add_up(block, &kernel->info);
        first = step + 1;
    }
    plan->register_count += routine->registers.count;
    values_free(&values);
}

Plan *plan_new(const Kernel *kernel) {
    Plan *plan = NEW(Plan, 1);
    plan->steps = NEW(Step, kernel->op_count);
    plan->blocks = NEW(BasicBlock, kernel->op_count);
    VECTOR_EACH (routine, kernel->routines)
        add_routine(plan, kernel, *routine);
    return plan;
}
