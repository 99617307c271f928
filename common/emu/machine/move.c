/* Moves the data of an access whose addresses have been checked. */
#include "machine/internal.h"

#include <string.h>

#define SWAP_IN(type)                                                                              \
    __atomic_compare_exchange_n((type *)bytes, &(type){old}, value, false, __ATOMIC_RELAXED,       \
                                __ATOMIC_RELAXED)

static bool replace(void *bytes, uint64_t old, uint64_t value, uint32_t size) {
    return size == 2 ? SWAP_IN(uint16_t) : size == 4 ? SWAP_IN(uint32_t) : SWAP_IN(uint64_t);
}

/* Counting is what most atomics do. */
static void add_words(Warp *warp, uint8_t *base, const int32_t *delta, Lanes lanes) {
    const Op *op = warp->now.op;
    const uint32_t *amounts = frame_register(warp->now.frame, op->in[1]);
    uint32_t *olds = frame_register(warp->now.frame, op->out[0]);
    const RegisterInfo *by = &warp->now.frame->routine->registers.items[op->in[1]];
    if (by->is_constant && op->writes_temporaries && !op->used_elements) {
        uint32_t amount = by->value;
        EACH_LANE_DO(lane, lanes, *(uint32_t *)(base + delta[lane]) += amount);
        warp->worker->changes += amount != 0;
        return;
    }
    uint32_t added = 0;
    EACH_LANE_DO(lane, lanes, {
        uint32_t *word = (uint32_t *)(base + delta[lane]), amount = amounts[lane], old = *word;
        *word = old + amount;
        olds[lane] = old;
        added |= amount;
    });
    warp->worker->changes += added != 0;
}

static bool adds_words(const Frame *frame, const Op *op) {
    PtxType type = op->ptx->types[0];
    return (op->ptx->opcode == PTX_ATOM || op->ptx->opcode == PTX_RED) &&
           ptx_has(op->ptx, MOD_ADD) && (type == TYPE_U32 || type == TYPE_S32) &&
           frame_width(frame, op->in[1]) == 4 && frame_width(frame, op->out[0]) == 4;
}

static void update(Warp *warp, uint8_t *base, const int32_t *delta, Lanes lanes, bool is_global) {
    const Op *op = warp->now.op;
    Frame *frame = warp->now.frame;
    AtomicHandler *handler = op->atomic[is_global];
    bool is_contended = is_global && warp->worker->run->threads > 1;
    if (!is_contended && adds_words(frame, op)) {
        add_words(warp, base, delta, lanes);
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        uint8_t *bytes = base + delta[lane];
        uint64_t b = frame_read(frame, op->in[1], lane);
        uint64_t c = frame_read(frame, op->in[2], lane);
        uint64_t old;
        uint64_t value;
        do {
            old = value_load(bytes, op);
            value = handler(old, b, c);
        } while (is_contended && !replace(bytes, old, value, op->size));
        if (!is_contended)
            value_store(bytes, value, op->size);
        warp->worker->changes += value != old;
        frame_write(frame, op->out[0], lane, old);
    }
}

/* One element for each lane, between a register and `bytes + delta[lane]`. */
static void move(const Op *op, void *values, uint8_t *bytes, const int32_t *delta, Lanes lanes) {
    uint32_t *words = values;
    uint64_t *doubles = values;
    if (op->kind == OP_STORE && op->element_size == 8)
        EACH_LANE_DO(lane, lanes, *(uint64_t *)(bytes + delta[lane]) = doubles[lane]);
    else if (op->kind == OP_STORE && op->element_size == 4)
        EACH_LANE_DO(lane, lanes, *(uint32_t *)(bytes + delta[lane]) = words[lane]);
    else if (op->kind == OP_STORE && op->element_size == 1)
        EACH_LANE_DO(lane, lanes, bytes[delta[lane]] = words[lane]);
    else if (op->kind == OP_STORE)
        FOR_EACH_LANE (lane, lanes)
            value_store(bytes + delta[lane], words[lane], op->element_size);
    else if (op->element_size == 8)
        EACH_LANE_DO(lane, lanes, doubles[lane] = *(const uint64_t *)(bytes + delta[lane]));
    else if (op->element_size == 4)
        FOR_EACH_LANE (lane, lanes)
            words[lane] = *(const uint32_t *)(bytes + delta[lane]);
    else if (op->element_size == 1 && !op->is_signed)
        EACH_LANE_DO(lane, lanes, words[lane] = bytes[delta[lane]]);
    else
        FOR_EACH_LANE (lane, lanes)
            words[lane] = value_load(bytes + delta[lane], op);
}

void move_data(Warp *warp, const Access *access) {
    const Op *op = warp->now.op;
    const Pattern *pattern = access->pattern;
    uint8_t *bytes = access->region->bytes + access->offset;
    if (op->kind == OP_ATOMIC) {
        update(warp, bytes, pattern->delta, pattern->lanes, access->region->space == SPACE_GLOBAL);
        return;
    }
    warp->worker->changes += op->kind == OP_STORE;
    for (size_t i = 0; i < op->element_count && op->kind != OP_USE; i++) {
        void *values = warp->now.frame->registers + op->operands.result[i];
        if (pattern->shape != SHAPE_LINEAR || op->element_count > 1 || op->size < 4)
            move(op, values, bytes + i * op->element_size, pattern->delta, pattern->lanes);
        else if (op->kind == OP_STORE)
            memcpy(bytes, values, (size_t)op->size * WARP_SIZE);
        else
            memcpy(values, bytes, (size_t)op->size * WARP_SIZE);
    }
}

static void move_stack_element(const Op *op, void *values, uint8_t *stack,
                               const StackAccess *access, uint32_t skip) {
    if (op->element_size == 4 && access->is_uniform) {
        uint8_t *row = stack + stack_index(access->offsets[0] + skip, 0);
        lanes_copy(op->kind == OP_STORE ? row : values, op->kind == OP_STORE ? values : row, 4,
                   access->lanes);
        return;
    }
    int32_t delta[WARP_SIZE];
    FOR_LANES (lane)
        delta[lane] = (int32_t)stack_index(access->offsets[lane] + skip, lane);
    if (op->element_size < 8) {
        move(op, values, stack, delta, access->lanes);
        return;
    }
    /* The halves of an eight-byte value lie a row apart. */
    FOR_EACH_LANE (lane, access->lanes) {
        uint32_t *low = (uint32_t *)(stack + delta[lane]);
        uint64_t *value = (uint64_t *)values + lane;
        if (op->kind == OP_STORE) {
            low[0] = *value;
            low[WARP_SIZE] = *value >> 32;
        } else {
            *value = low[0] | (uint64_t)low[WARP_SIZE] << 32;
        }
    }
}

void move_stack_data(Warp *warp, const StackAccess *access) {
    const Op *op = warp->now.op;
    if (op->kind == OP_ATOMIC) {
        warp_problem(warp, (Problem){PROBLEM_LOCAL_ATOMIC, FAULT_ILLEGAL_ADDRESS,
                                     .lane = __builtin_ctz(access->lanes)});
        return;
    }
    for (uint32_t i = 0; i < op->element_count; i++) {
        move_stack_element(op, warp->now.frame->registers + op->operands.result[i],
                           (uint8_t *)warp->stack, access, i * op->element_size);
    }
}
