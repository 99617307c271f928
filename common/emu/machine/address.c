/* Finds the memory behind each lane's address, or what is wrong with it. A bad load gives zero and
 * a bad store is dropped; the kernel stops only where a GPU's would. */
#include "machine/internal.h"

/* A GPU maps memory in large pages and rounds shared memory up, so it misses small overruns. */
enum { GLOBAL_SLACK = 1 << 20, SHARED_SLACK = 1 << 10 };

static uint64_t bit_field(uint64_t value, unsigned from, unsigned bits) {
    return value >> from & (((uint64_t)1 << bits) - 1);
}

static bool find_shared(const Warp *warp, Problem *place) {
    const Run *run = warp->worker->run;
    place->address &= ~WINDOW(WINDOW_SHARED);
    const Block *block = warp->block;
    uint32_t rank = shared_block(place->address);
    if (run->kernel->is_asynchronous && rank <= MAX_CLUSTER && !(place->address >> 32)) {
        if (rank >= run->cluster_blocks) {
            place->kind = PROBLEM_NO_SUCH_BLOCK;
            return false;
        }
        block = block->cluster[rank];
        place->address = shared_in_block(place->address, OWN_BLOCK);
    }
    uint64_t array = (place->address >> SHARED_SHIFT) - 1;
    if (array >= run->kernel->shared.count) {
        place->region.space = SPACE_SHARED;
        return false;
    }
    place->region = block->arrays[array];
    uint64_t packed = place->address - shared_address(array, 0);
    if (packed + SHARED_SLACK < run->shared_bytes + 2 * SHARED_SLACK)
        place->fault = FAULT_NONE;
    return true;
}

static bool find_local(const Warp *warp, Problem *place) {
    uint64_t size = bit_field(place->address, LOCAL_OFFSET_BITS, LOCAL_FIELD_BITS);
    uint64_t begin =
        bit_field(place->address, LOCAL_OFFSET_BITS + LOCAL_FIELD_BITS, LOCAL_FIELD_BITS);
    place->address = bit_field(place->address, 0, LOCAL_OFFSET_BITS) - LOCAL_BIAS;
    place->region = (Region){.address = begin, .size = size, .space = SPACE_LOCAL};
    if (place->address + SHARED_SLACK < begin + size + 2 * (uint64_t)SHARED_SLACK)
        place->fault = FAULT_NONE;
    return begin + size <= 4 * warp->stack_rows;
}

static bool find_global(const Run *run, Problem *place) {
    Allocation *allocation = memory_find(run_memory(run), place->address);
    if (!allocation || allocation->kind == MEMORY_ARRAY) {
        place->region.allocation = allocation;
        return false;
    }
    PtxSpace space = allocation->kind == MEMORY_CONSTANT ? SPACE_CONST : SPACE_GLOBAL;
    place->region = (Region){allocation->address, allocation->size, allocation->bytes, space,
                             .allocation = allocation};
    if (place->address - allocation->address + GLOBAL_SLACK < allocation->size + 2UL * GLOBAL_SLACK)
        place->fault = FAULT_NONE;
    return true;
}

static bool holds(const Region *region, uint64_t address, uint32_t size) {
    return address - region->address < region->size &&
           address - region->address + size <= region->size;
}

/* True if the bytes can be touched. `*place` gets the region and the address within that region's
 * space, and otherwise is the problem. */
static bool locate(const Warp *warp, unsigned lane, uint64_t address, uint32_t size,
                   Problem *place) {
    const Run *run = warp->worker->run;
    *place = (Problem){PROBLEM_NOWHERE, FAULT_ILLEGAL_ADDRESS, lane, address, .size = size};
    bool is_found = true;
    switch (address >> WINDOW_SHIFT) {
    case WINDOW_SHARED:
        is_found = find_shared(warp, place);
        break;
    case WINDOW_LOCAL:
        is_found = find_local(warp, place);
        break;
    case WINDOW_PARAMETER:
        place->region = (Region){WINDOW(WINDOW_PARAMETER), run->kernel->argument_bytes,
                                 run->arguments, .space = SPACE_PARAM};
        place->fault = FAULT_NONE;
        break;
    default:
        is_found = find_global(run, place);
    }
    if (!is_found) {
        place->fault = FAULT_ILLEGAL_ADDRESS;
    } else if (place->region.allocation && place->region.allocation->freed) {
        place->kind = PROBLEM_FREED;
    } else if (place->address & (size - 1)) {
        place->kind = PROBLEM_MISALIGNED;
        place->fault = FAULT_MISALIGNED;
    } else {
        place->kind = PROBLEM_OUTSIDE;
        return holds(&place->region, place->address, size);
    }
    return false;
}

static uint64_t address_of(const Warp *warp, unsigned lane) {
    const Op *op = warp->now.op;
    uint64_t address = frame_read(warp->now.frame, op->in[0], lane) + op->offset;
    return op->narrow_address ? WINDOW(WINDOW_SHARED) + (uint32_t)address : address;
}

static void clear_results(Warp *warp, unsigned lane) {
    for (uint32_t i = 0; i < warp->now.op->out_count; i++)
        frame_write(warp->now.frame, warp->now.op->out[i], lane, 0);
}

/* Takes the lanes that point into the same region as `lane`, and makes their access. */
static Lanes access_region(Warp *warp, Lanes lanes, unsigned lane, const Problem *place,
                           bool continues) {
    const Op *op = warp->now.op;
    Pattern *pattern = &warp->worker->patterns[op->pattern];
    uint64_t first = address_of(warp, lane);
    int32_t delta[WARP_SIZE] = {0};
    Lanes inside = 0;
    FOR_EACH_LANE (other, lanes) {
        int64_t distance = (int64_t)(address_of(warp, other) - first);
        delta[other] = (int32_t)distance;
        if (delta[other] == distance && !(distance & (op->size - 1)) &&
            holds(&place->region, place->address + distance, op->size))
            inside |= 1U << other;
    }
    pattern_build(pattern, delta, inside, op->size);
    pattern->sweep = 0;
    if (place->region.space != SPACE_SHARED)
        pattern->region = place->region;
    Access access = {&place->region, pattern, (int64_t)(place->address - place->region.address),
                     continues, false};
    NOTIFY_TAKERS(warp->worker->subscribers.of_accesses[place->region.array != NULL], warp,
                  &access);
    move_data(warp, &access);
    return inside;
}

/* Local addresses are usually the same in every lane, and one look then serves them all. */
static Lanes add_stack_lanes(const Warp *warp, Lanes lanes, unsigned lane, uint32_t offset,
                             StackAccess *stack) {
    const uint64_t *addresses = frame_register(warp->now.frame, warp->now.op->in[0]);
    uint64_t differs = stack->lanes;
    FOR_LANES (other)
        differs |= (addresses[other] ^ addresses[lane]) & -(uint64_t)(lanes >> other & 1);
    stack->is_uniform = !differs;
    stack->offsets[lane] = offset;
    if (stack->is_uniform)
        FOR_LANES (other)
            stack->offsets[other] = offset;
    Lanes added = stack->is_uniform ? lanes : 1U << lane;
    stack->lanes |= added;
    return added;
}

void access_lane_by_lane(Warp *warp, Lanes lanes) {
    const Op *op = warp->now.op;
    StackAccess stack = {.size = op->size};
    bool continues = false;
    while (lanes) {
        unsigned lane = __builtin_ctz(lanes);
        Problem place;
        if (!locate(warp, lane, address_of(warp, lane), op->size, &place)) {
            if (op->kind != OP_USE)
                warp_problem(warp, place);
            clear_results(warp, lane);
            lanes &= lanes - 1;
        } else if (place.region.space == SPACE_LOCAL) {
            lanes &= ~add_stack_lanes(warp, lanes, lane, place.address, &stack);
        } else {
            lanes &= ~access_region(warp, lanes, lane, &place, continues);
            continues = true;
        }
    }
    if (stack.lanes && op->kind != OP_USE) {
        NOTIFY(warp->worker, stack_accessed, warp, &stack);
        move_stack_data(warp, &stack);
    }
}

bool warp_peek(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        Problem place;
        if (!locate(warp, lane, address + i, 1, &place))
            return false;
        ((uint8_t *)bytes)[i] = place.region.space == SPACE_LOCAL
                                    ? ((uint8_t *)warp->stack)[stack_index(place.address, lane)]
                                    : place.region.bytes[place.address - place.region.address];
    }
    return true;
}

bool access_read(Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        Problem place;
        if (!locate(warp, lane, address + i, 1, &place)) {
            warp_problem(warp, place);
            return false;
        }
        if (place.region.space == SPACE_LOCAL) {
            NOTIFY(warp->worker, printed, warp, lane, place.address);
            ((uint8_t *)bytes)[i] = ((uint8_t *)warp->stack)[stack_index(place.address, lane)];
        } else {
            ((uint8_t *)bytes)[i] = place.region.bytes[place.address - place.region.address];
        }
    }
    return true;
}

void access_load_part(Warp *warp, Lanes lanes) {
    const Op *op = warp->now.op;
    Lanes whole = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint32_t words[4] = {0};
        uint32_t wanted = frame_read(warp->now.frame, op->in[1], lane);
        if (wanted >= op->size) {
            whole |= 1U << lane;
            continue;
        }
        access_read(warp, lane, address_of(warp, lane), words, wanted);
        for (uint32_t i = 0; i < op->out_count; i++)
            frame_write(warp->now.frame, op->out[i], lane, words[i]);
    }
    if (whole)
        access_execute(warp, whole);
}
