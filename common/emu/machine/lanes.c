/* Writes some lanes of a register, and keeps the others. */
#include "machine/internal.h"

VECTORISED static void copy(void *target, const void *source, unsigned width, Lanes lanes) {
    lanes_blend(target, source, width, lanes);
}

void lanes_copy(void *target, const void *source, unsigned width, Lanes lanes) {
    copy(target, source, width, lanes);
}

VECTORISED static void fill(void *target, uint64_t value, unsigned width, Lanes lanes) {
    Four values[FOURS];
    uint64_t bits = width == 8 ? value : width ? (uint32_t)value * 0x100000001U : -(value & 1);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (Four){0} + bits;
    lanes_blend(target, values, width, lanes);
}

void frame_fill(Frame *frame, Register number, uint64_t value, Lanes lanes) {
    fill(frame_register(frame, number), value, frame_width(frame, number), lanes);
}
