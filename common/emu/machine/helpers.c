/* Arithmetic that translation adds. */
#include "machine/helpers.h"

#include <string.h>

#include "machine/code.h"

static inline void widen(uint64_t values[WARP_SIZE], const void *source, bool is_wide) {
    if (is_wide)
        FOR_LANES (lane)
            values[lane] = ((const uint64_t *)source)[lane];
    else
        FOR_LANES (lane)
            values[lane] = ((const uint32_t *)source)[lane];
}

VECTORISED static void move_bytes(char *frame, const AluOperands *operands) {
    ByteMove move = {.mode = operands->mode};
    if (move.size == 8 && move.wide_source && move.wide_result) {
        memmove(RESULT(void, 0), SOURCE(void, 0), WARP_SIZE * sizeof(uint64_t));
        return;
    }
    uint64_t mask = UINT64_MAX >> (64 - 8 * move.size);
    uint64_t sign = move.is_signed ? mask ^ (mask >> 1) : 0;
    unsigned from = 8 * move.from;
    unsigned to = 8 * move.to;
    uint64_t values[WARP_SIZE];
    widen(values, SOURCE(void, 0), move.wide_source);
    FOR_LANES (lane)
        values[lane] = (((values[lane] >> from) & mask) ^ sign) - sign;
    if (move.inserts) {
        uint64_t old[WARP_SIZE];
        widen(old, SOURCE(void, 1), move.wide_result);
        FOR_LANES (lane)
            values[lane] = (old[lane] & ~(mask << to)) | values[lane] << to;
    }
    if (move.wide_result) {
        uint64_t *result = RESULT(uint64_t, 0);
        FOR_LANES (lane)
            result[lane] = values[lane];
    } else {
        uint32_t *result = RESULT(uint32_t, 0);
        FOR_LANES (lane)
            result[lane] = (uint32_t)values[lane];
    }
}

void helper_move_bytes(char *frame, const AluOperands *operands) {
    move_bytes(frame, operands);
}

void helper_not(char *frame, const AluOperands *operands) {
    *RESULT(Lanes, 0) = ~*SOURCE(Lanes, 0);
}

void helper_equals(char *frame, const AluOperands *operands) {
    Lanes equal = 0;
    FOR_LANES (lane)
        equal |= (Lanes)(SOURCE(uint32_t, 0)[lane] == operands->mode) << lane;
    *RESULT(Lanes, 0) = equal;
}

static PtxSpace space_at(const Memory *memory, uint64_t address) {
    switch (address >> WINDOW_SHIFT) {
    case WINDOW_SHARED:
        return SPACE_SHARED;
    case WINDOW_LOCAL:
        return SPACE_LOCAL;
    case WINDOW_PARAMETER:
        return SPACE_PARAM;
    default: {
        const Allocation *allocation = memory_find(memory, address);
        return allocation && allocation->kind == MEMORY_CONSTANT ? SPACE_CONST : SPACE_GLOBAL;
    }
    }
}

void helper_in_space(char *frame, const AluOperands *operands) {
    const Memory *memory = *SOURCE(Memory *, 1);
    Lanes inside = 0;
    FOR_LANES (lane)
        inside |= (Lanes)(space_at(memory, SOURCE(uint64_t, 0)[lane]) == operands->mode) << lane;
    *RESULT(Lanes, 0) = inside;
}

void helper_to_window(char *frame, const AluOperands *operands) {
    const uint32_t *address = SOURCE(uint32_t, 0);
    uint64_t *generic = RESULT(uint64_t, 0);
    FOR_LANES (lane)
        generic[lane] = WINDOW(WINDOW_SHARED) + address[lane];
}

void helper_zero_if(char *frame, const AluOperands *operands) {
    Lanes zero = *SOURCE(Lanes, 0);
    FOR_LANES (lane)
        RESULT(uint32_t, 0)[lane] = (zero >> lane & 1) ? 0 : operands->mode;
}

#define BLEND(name, width)                                                                         \
    VECTORISED static void name(char *frame, const AluOperands *operands) {                        \
        Lanes lanes =                                                                              \
            *(const Lanes *)(frame + RUNNING_SLOT) & (*SOURCE(Lanes, 1) ^ operands->mode);         \
        lanes_blend(RESULT(void, 0), SOURCE(void, 0), width, lanes);                               \
    }

BLEND(blend_predicate, 0)
BLEND(blend_32, 4)
BLEND(blend_64, 8)

AluHandler *helper_blend(unsigned width) {
    return width == 8 ? blend_64 : width ? blend_32 : blend_predicate;
}
