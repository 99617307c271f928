/* Moves, logic, shifts and bit fields: instructions that do not read their operands as numbers. */
#include "machine/alu/handler.h"

INLINE uint32_t at_most(uint32_t value, uint32_t limit) {
    return value < limit ? value : limit;
}

/* A shift by the width or more moves every bit out. */
INLINE uint32_t kept_32(uint32_t shift) {
    return shift < 32 ? UINT32_MAX : 0;
}

INLINE uint64_t kept_64(int64_t shift) {
    return shift < 64 ? UINT64_MAX : 0;
}

/* By adding neighbouring bits, since vector units cannot count them. */
INLINE uint32_t ones_in(uint32_t value) {
    uint32_t pairs = (value & 0x55555555) + (value >> 1 & 0x55555555);
    uint32_t fours = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    return ((fours + (fours >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* All the bits from the highest one down. */
INLINE uint32_t smeared(uint32_t value) {
    value |= value >> 1;
    value |= value >> 2;
    value |= value >> 4;
    value |= value >> 8;
    return value | value >> 16;
}

/* clang-format off */
VECTOR_HANDLER(count_ones_32, uint32_t, uint32_t, 1, ones_in(a))
VECTOR_HANDLER(count_leading_zeros_32, uint32_t, uint32_t, 1, ones_in(~smeared(a)))
VECTOR_HANDLER(find_highest_u32, uint32_t, uint32_t, 1, ones_in(smeared(a)) - 1)
VECTOR_HANDLER(mov_32, uint32_t, uint32_t, 1, a)
VECTOR_HANDLER(mov_64, uint64_t, uint64_t, 1, a)
VECTOR_HANDLER(pack_32, uint32_t, uint32_t, 2, (a & 0xffff) | b << 16)
VECTOR_HANDLER(pack_64, uint64_t, uint32_t, 2, a | (uint64_t)b << 32)
VECTOR_HANDLER(and_32, uint32_t, uint32_t, 2, a & b)
VECTOR_HANDLER(and_64, uint64_t, uint64_t, 2, a & b)
VECTOR_HANDLER(or_32, uint32_t, uint32_t, 2, a | b)
VECTOR_HANDLER(or_64, uint64_t, uint64_t, 2, a | b)
VECTOR_HANDLER(xor_32, uint32_t, uint32_t, 2, a ^ b)
VECTOR_HANDLER(xor_64, uint64_t, uint64_t, 2, a ^ b)
VECTOR_HANDLER(not_32, uint32_t, uint32_t, 1, ~a)
VECTOR_HANDLER(not_64, uint64_t, uint64_t, 1, ~a)
VECTOR_HANDLER(shl_32, uint32_t, uint32_t, 2, a << (b & 31) & kept_32(b))
VECTOR_HANDLER(shr_u16, uint32_t, uint32_t, 2, (a & 0xffff) >> at_most(b, 31))
VECTOR_HANDLER(shr_s16, int32_t, int32_t, 2, (int16_t)a >> at_most(b, 31))
VECTOR_HANDLER(shr_u32, uint32_t, uint32_t, 2, a >> (b & 31) & kept_32(b))
VECTOR_HANDLER(shr_s32, int32_t, int32_t, 2, a >> at_most(b, 31))
VECTOR_HANDLER(shl_32_by, uint32_t, uint32_t, 1, a << form.variant % 32)
VECTOR_HANDLER(shr_u32_by, uint32_t, uint32_t, 1, a >> form.variant % 32)
VECTOR_HANDLER(shr_s32_by, int32_t, int32_t, 1, a >> form.variant % 32)
VECTOR_HANDLER(shl_64_by, uint64_t, uint64_t, 1, a << form.variant)
MIXED_HANDLER(shl_64, uint64_t, uint64_t, uint32_t, uint32_t, 2, a << (b & 63) & kept_64(b))
MIXED_HANDLER(shr_u64, uint64_t, uint64_t, uint32_t, uint32_t, 2, a >> (b & 63) & kept_64(b))
MIXED_HANDLER(shr_s64, int64_t, int64_t, uint32_t, uint32_t, 2, a >> at_most(b, 63))
/* clang-format on */

#define PREDICATE_HANDLER(name, expression)                                                        \
    PLAIN_HANDLER(name) {                                                                          \
        *RESULT(Lanes, 0) = (expression);                                                          \
    }

/* clang-format off */
PREDICATE_HANDLER(mov_predicate, *SOURCE(Lanes, 0))
PREDICATE_HANDLER(not_predicate, ~*SOURCE(Lanes, 0))
PREDICATE_HANDLER(and_predicate, *SOURCE(Lanes, 0) & *SOURCE(Lanes, 1))
PREDICATE_HANDLER(or_predicate, *SOURCE(Lanes, 0) | *SOURCE(Lanes, 1))
PREDICATE_HANDLER(xor_predicate, *SOURCE(Lanes, 0) ^ *SOURCE(Lanes, 1))
/* clang-format on */

#define HALVING_HANDLER(name, Whole)                                                               \
    HANDLER(name) {                                                                                \
        const Whole *wholes = SOURCE(Whole, 0);                                                    \
        uint32_t *low = RESULT(uint32_t, 0), *high = RESULT(uint32_t, 1);                          \
        ACROSS_LANES (lane) {                                                                      \
            Whole whole = wholes[lane];                                                            \
            low[lane] = whole;                                                                     \
            high[lane] = whole >> 4 * sizeof whole;                                                \
        }                                                                                          \
    }

HALVING_HANDLER(unpack_32, uint32_t)
HALVING_HANDLER(unpack_64, uint64_t)

/* The variant is the number of parts. */
PLAIN_HANDLER(unpack) {
    Form form = form_of(operands);
    FOR_LANES (lane) {
        uint64_t whole = lane_sources(frame, operands, lane).a;
        for (unsigned i = 0; i < form.variant; i++)
            RESULT(uint32_t, i)[lane] = whole >> i * bits_of(form.type) / form.variant;
    }
}

LANE_HANDLER(pack) {
    unsigned bits = bits_of(form.type) / form.source_count;
    uint64_t mask = low_bits(bits);
    return (in.a & mask) | (in.b & mask) << bits | (in.c & mask) << 2 * bits | in.d << 3 * bits;
}

LANE_HANDLER(logical_not) {
    return !integer_value(form.type, in.a);
}

LANE_HANDLER(look_up_logic) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (in.d >> row & 1)
            result |=
                (row & 4 ? in.a : ~in.a) & (row & 2 ? in.b : ~in.b) & (row & 1 ? in.c : ~in.c);
    return result;
}

enum { WRAPPED, CLAMPED };

static unsigned bit_count(Form form, uint32_t count) {
    return form.variant == CLAMPED ? at_most(count, 32) : count % 32;
}

LANE_HANDLER(funnel_left) {
    return (in.b << 32 | in.a) << bit_count(form, in.c) >> 32;
}

LANE_HANDLER(funnel_right) {
    return (in.b << 32 | in.a) >> bit_count(form, in.c);
}

LANE_HANDLER(bit_mask) {
    return low_bits(bit_count(form, in.b)) << bit_count(form, in.a);
}

LANE_HANDLER(extend_field) {
    return extend_bits(in.a, bit_count(form, in.b), is_in(form.type, SIGNED));
}

LANE_HANDLER(count_ones) {
    return __builtin_popcountll(in.a);
}

static int highest_one(uint64_t value) {
    return value ? 63 - __builtin_clzll(value) : -1;
}

LANE_HANDLER(count_leading_zeros) {
    return bits_of(form.type) - 1 - highest_one(in.a);
}

enum { AS_POSITION, AS_SHIFT };

LANE_HANDLER(find_highest) {
    int position = highest_one(
        integer_value(form.type, in.a) < 0 ? ~in.a & low_bits(bits_of(form.type)) : in.a);
    if (form.variant == AS_SHIFT && position >= 0)
        return bits_of(form.type) - 1 - position;
    return position;
}

/* The position of the in.c-th one from in.b, counting down if in.c is negative. */
LANE_HANDLER(find_nth_one) {
    int64_t count = (int32_t)in.c, step = count < 0 ? -1 : 1;
    if (!count)
        return in.b < 32 && in.a >> in.b & 1 ? in.b : UINT32_MAX;
    for (uint64_t position = in.b; position < 32; position += step)
        if (in.a >> position & 1 && !(count -= step))
            return position;
    return UINT32_MAX;
}

LANE_HANDLER(reverse) {
    uint64_t x = __builtin_bswap64(in.a);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    return x >> (64 - bits_of(form.type));
}

LANE_HANDLER(extract_field) {
    unsigned position = at_most(in.b & 0xff, 64), length = at_most(in.c & 0xff, 64);
    return extend_bits(integer_value(form.type, in.a) >> position, length,
                       is_in(form.type, SIGNED));
}

LANE_HANDLER(insert_field) {
    unsigned position = in.c & 0xff;
    if (position >= 64)
        return in.b;
    uint64_t field = low_bits(in.d & 0xff) << position;
    return (in.b & ~field) | (in.a << position & field);
}

enum { ANY_BYTES, FORWARD, BACKWARD, REPLICATE_8, CLAMP_LEFT, CLAMP_RIGHT, REPLICATE_16 };

/* Each named mode is a choice among four selectors. */
LANE_HANDLER(permute) {
    static const uint16_t selectors[][4] = {[FORWARD] = {0x3210, 0x4321, 0x5432, 0x6543},
                                            [BACKWARD] = {0x5670, 0x6701, 0x7012, 0x0123},
                                            [REPLICATE_8] = {0x0000, 0x1111, 0x2222, 0x3333},
                                            [CLAMP_LEFT] = {0x3210, 0x3211, 0x3222, 0x3333},
                                            [CLAMP_RIGHT] = {0x0000, 0x1110, 0x2210, 0x3210},
                                            [REPLICATE_16] = {0x1010, 0x3232, 0x1010, 0x3232}};
    uint32_t selector = form.variant == ANY_BYTES ? in.c : selectors[form.variant][in.c % 4];
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint32_t byte = (in.b << 32 | in.a) >> 8 * (selector & 7) & 0xff;
        if (selector & 8)
            byte = byte & 0x80 ? 0xff : 0;
        result |= byte << 8 * i;
    }
    return result;
}

static const Row rows[] = {
    {PTX_MOV, ONLY(PRED), ANY_FORM, "p=p", &mov_predicate, 0},
    {PTX_MOV, NARROW, ANY_FORM, "T=T", &mov_32, 0},
    {PTX_MOV, WIDE, ANY_FORM, "T=T", &mov_64, 0},
    {PTX_MOV, BITS_32, ANY_FORM, "T=HH", &pack_32, 0},
    {PTX_MOV, WIDE, ANY_FORM, "T=HH", &pack_64, 0},
    {PTX_MOV, BITS_16, ANY_FORM, "T=HH", &pack, 0},
    {PTX_MOV, BITS_32 | WIDE, ANY_FORM, "T=QQQQ", &pack, 0},
    {PTX_MOV, BITS_32, ANY_FORM, "HH=T", &unpack_32, 0},
    {PTX_MOV, WIDE, ANY_FORM, "HH=T", &unpack_64, 0},
    {PTX_MOV, BITS_16, ANY_FORM, "HH=T", &unpack, 2},
    {PTX_MOV, BITS_32 | WIDE, ANY_FORM, "QQQQ=T", &unpack, 4},

    {PTX_AND, ONLY(PRED), ANY_FORM, "p=pp", &and_predicate, 0},
    {PTX_AND, NARROW, ANY_FORM, "T=TT", &and_32, 0},
    {PTX_AND, WIDE, ANY_FORM, "T=TT", &and_64, 0},
    {PTX_OR, ONLY(PRED), ANY_FORM, "p=pp", &or_predicate, 0},
    {PTX_OR, NARROW, ANY_FORM, "T=TT", &or_32, 0},
    {PTX_OR, WIDE, ANY_FORM, "T=TT", &or_64, 0},
    {PTX_XOR, ONLY(PRED), ANY_FORM, "p=pp", &xor_predicate, 0},
    {PTX_XOR, NARROW, ANY_FORM, "T=TT", &xor_32, 0},
    {PTX_XOR, WIDE, ANY_FORM, "T=TT", &xor_64, 0},
    {PTX_NOT, ONLY(PRED), ANY_FORM, "p=p", &not_predicate, 0},
    {PTX_NOT, NARROW, ANY_FORM, "T=T", &not_32, 0},
    {PTX_NOT, WIDE, ANY_FORM, "T=T", &not_64, 0},
    {PTX_CNOT, INTEGERS, ANY_FORM, "T=T", &logical_not, 0},
    {PTX_LOP3, BITS_32, ANY_FORM, "T=TTTu", &look_up_logic, 0},

    {PTX_SHL, BITS_16 | BITS_32, ANY_FORM, "T=Tu", &shl_32, 0},
    {PTX_SHL, BITS_64, ANY_FORM, "T=Tu", &shl_64, 0},
    {PTX_SHR, ONLY(S16), ANY_FORM, "T=Tu", &shr_s16, 0},
    {PTX_SHR, ONLY(S32), ANY_FORM, "T=Tu", &shr_s32, 0},
    {PTX_SHR, ONLY(S64), ANY_FORM, "T=Tu", &shr_s64, 0},
    {PTX_SHR, BITS_16, ANY_FORM, "T=Tu", &shr_u16, 0},
    {PTX_SHR, BITS_32, ANY_FORM, "T=Tu", &shr_u32, 0},
    {PTX_SHR, BITS_64, ANY_FORM, "T=Tu", &shr_u64, 0},

    {PTX_POPC, BITS_32, ANY_FORM, "u=T", &count_ones_32, 0},
    {PTX_POPC, BITS_64, ANY_FORM, "u=T", &count_ones, 0},
    {PTX_CLZ, BITS_32, ANY_FORM, "u=T", &count_leading_zeros_32, 0},
    {PTX_CLZ, BITS_64, ANY_FORM, "u=T", &count_leading_zeros, 0},
    {PTX_BFIND, BITS_32 | BITS_64, MOD_SHIFTAMT, "u=T", &find_highest, AS_SHIFT},
    {PTX_BFIND, ONLY(U32), ANY_FORM, "u=T", &find_highest_u32, 0},
    {PTX_BFIND, BITS_32 | BITS_64, ANY_FORM, "u=T", &find_highest, AS_POSITION},
    {PTX_FNS, BITS_32, ANY_FORM, "u=uuu", &find_nth_one, 0},
    {PTX_BREV, BITS_32 | BITS_64, ANY_FORM, "T=T", &reverse, 0},
    {PTX_BFE, BITS_32 | BITS_64, ANY_FORM, "T=Tuu", &extract_field, 0},
    {PTX_BFI, BITS_32 | BITS_64, ANY_FORM, "T=TTuu", &insert_field, 0},
    {PTX_BMSK, BITS_32, MOD_WRAP, "u=uu", &bit_mask, WRAPPED},
    {PTX_BMSK, BITS_32, MOD_CLAMP, "u=uu", &bit_mask, CLAMPED},
    {PTX_SZEXT, BITS_32, MOD_WRAP, "T=Tu", &extend_field, WRAPPED},
    {PTX_SZEXT, BITS_32, MOD_CLAMP, "T=Tu", &extend_field, CLAMPED},

    {PTX_PRMT, BITS_32, MOD_F4E, "u=uuu", &permute, FORWARD},
    {PTX_PRMT, BITS_32, MOD_B4E, "u=uuu", &permute, BACKWARD},
    {PTX_PRMT, BITS_32, MOD_RC8, "u=uuu", &permute, REPLICATE_8},
    {PTX_PRMT, BITS_32, MOD_ECL, "u=uuu", &permute, CLAMP_LEFT},
    {PTX_PRMT, BITS_32, MOD_ECR, "u=uuu", &permute, CLAMP_RIGHT},
    {PTX_PRMT, BITS_32, MOD_RC16, "u=uuu", &permute, REPLICATE_16},
    {PTX_PRMT, BITS_32, ANY_FORM, "u=uuu", &permute, ANY_BYTES},
};

/* Most shifts are by a small constant, which then is the variant. */
static bool choose_constant_shift(const PtxInstruction *instruction, AluChoice *choice) {
    const PtxOperand *by = &instruction->operands[instruction->operand_count - 1];
    if (by->kind != OPERAND_INTEGER || by->value >= 32)
        return false;
    const Row shifts[] = {
        {PTX_SHL, BITS_16 | BITS_32, ANY_FORM, "T=Tu", &shl_32_by, by->value},
        {PTX_SHL, BITS_64, ANY_FORM, "T=Tu", &shl_64_by, by->value},
        {PTX_SHR, ONLY(S32), ANY_FORM, "T=Tu", &shr_s32_by, by->value},
        {PTX_SHR, BITS_32, ANY_FORM, "T=Tu", &shr_u32_by, by->value},
    };
    return choose_row(instruction, shifts, COUNT_OF(shifts), choice);
}

bool choose_bits(const PtxInstruction *instruction, AluChoice *choice) {
    if (instruction->operand_count == 3 && choose_constant_shift(instruction, choice))
        return true;
    if (instruction->opcode == PTX_SHF)
        return choose_handler(instruction, "u=uuu",
                              ptx_has(instruction, MOD_L) ? &funnel_left : &funnel_right,
                              ptx_has(instruction, MOD_CLAMP) ? CLAMPED : WRAPPED, choice);
    return choose_row(instruction, rows, COUNT_OF(rows), choice);
}
