/* Integer arithmetic. A 16-bit form whose low bits do not depend on the upper ones uses the
 * 32-bit handler. */
#include "machine/alu/handler.h"

INLINE uint32_t magnitude(int32_t value) {
    return value < 0 ? -(uint32_t)value : (uint32_t)value;
}

/* Vector units divide only floats; a double's quotient truncates to the exact one. */
INLINE uint32_t quotient(uint32_t a, uint32_t b) {
    return (uint32_t)((double)a / (double)(b | (b == 0)));
}

INLINE uint32_t with_sign_of(int32_t sign, uint32_t value) {
    return (value ^ (sign >> 31)) - (sign >> 31);
}

/* A GPU answers a division by zero with all ones, as quotient and as remainder. */
INLINE uint32_t ones_if_zero(uint32_t divisor) {
    return -(uint32_t)(divisor == 0);
}

INLINE uint32_t remainder_of(uint32_t a, uint32_t b) {
    return a - quotient(a, b) * b;
}

/* clang-format off */
VECTOR_HANDLER(add_32, uint32_t, uint32_t, 2, a + b)
VECTOR_HANDLER(add_64, uint64_t, uint64_t, 2, a + b)
VECTOR_HANDLER(sub_32, uint32_t, uint32_t, 2, a - b)
VECTOR_HANDLER(sub_64, uint64_t, uint64_t, 2, a - b)
VECTOR_HANDLER(neg_32, uint32_t, uint32_t, 1, -a)
VECTOR_HANDLER(neg_64, uint64_t, uint64_t, 1, -a)
VECTOR_HANDLER(abs_32, uint32_t, int32_t, 1, magnitude(a))
VECTOR_HANDLER(mul_32, uint32_t, uint32_t, 2, a * b)
VECTOR_HANDLER(mul_64, uint64_t, uint64_t, 2, a * b)
VECTOR_HANDLER(mad_32, uint32_t, uint32_t, 3, a * b + c)
VECTOR_HANDLER(mad_64, uint64_t, uint64_t, 3, a * b + c)
VECTOR_HANDLER(mul_hi_s32, uint32_t, int32_t, 2, (int64_t)a * b >> 32)
VECTOR_HANDLER(mul_hi_u32, uint32_t, uint32_t, 2, (uint64_t)a * b >> 32)
VECTOR_HANDLER(mul_wide_s16, int32_t, uint32_t, 2, (int16_t)a * (int16_t)b)
VECTOR_HANDLER(mul_wide_u16, uint32_t, uint32_t, 2, (a & 0xffff) * (b & 0xffff))
VECTOR_HANDLER(mul_wide_s32, int64_t, int32_t, 2, (int64_t)a * b)
VECTOR_HANDLER(mul_wide_u32, uint64_t, uint32_t, 2, (uint64_t)a * b)
MIXED_HANDLER(mad_wide_s32, uint64_t, int32_t, int32_t, uint64_t, 3, (int64_t)a * b + c)
MIXED_HANDLER(mad_wide_u32, uint64_t, uint32_t, uint32_t, uint64_t, 3, (uint64_t)a * b + c)
VECTOR_HANDLER(min_s32, int32_t, int32_t, 2, a < b ? a : b)
VECTOR_HANDLER(max_s32, int32_t, int32_t, 2, a > b ? a : b)
VECTOR_HANDLER(min_u32, uint32_t, uint32_t, 2, a < b ? a : b)
VECTOR_HANDLER(max_u32, uint32_t, uint32_t, 2, a > b ? a : b)
VECTOR_HANDLER(min_s64, int64_t, int64_t, 2, a < b ? a : b)
VECTOR_HANDLER(max_s64, int64_t, int64_t, 2, a > b ? a : b)
VECTOR_HANDLER(min_u64, uint64_t, uint64_t, 2, a < b ? a : b)
VECTOR_HANDLER(max_u64, uint64_t, uint64_t, 2, a > b ? a : b)
VECTOR_HANDLER(div_u32, uint32_t, uint32_t, 2, quotient(a, b) | ones_if_zero(b))
VECTOR_HANDLER(rem_u32, uint32_t, uint32_t, 2, remainder_of(a, b) | ones_if_zero(b))
VECTOR_HANDLER(div_s32, uint32_t, int32_t, 2,
               with_sign_of(a ^ b, quotient(magnitude(a), magnitude(b))) | ones_if_zero(b))
VECTOR_HANDLER(rem_s32, uint32_t, int32_t, 2,
               with_sign_of(a, remainder_of(magnitude(a), magnitude(b))) | ones_if_zero(b))
/* clang-format on */

#define A integer_value(form.type, in.a)
#define B integer_value(form.type, in.b)

enum { LOW_PART, HIGH_PART };

static uint64_t finish_sum(Form form, __int128 sum) {
    return form.sat ? saturate_integer(form.type, sum) : sum;
}

static unsigned __int128 product(Form form, Sources in) {
    return (unsigned __int128)A * (unsigned __int128)B;
}

LANE_HANDLER(add_saturated) {
    return finish_sum(form, A + B);
}

LANE_HANDLER(sub_saturated) {
    return finish_sum(form, A - B);
}

/* With two sources, in.c is 0 and these are plain multiplications. */
LANE_HANDLER(mad_high) {
    __int128 high = integer_value(form.type, product(form, in) >> bits_of(form.type));
    return finish_sum(form, high + integer_value(form.type, in.c));
}

LANE_HANDLER(mad_wide) {
    return product(form, in) + in.c;
}

LANE_HANDLER(mad_24) {
    bool is_signed = is_in(form.type, SIGNED);
    uint64_t whole = extend_bits(in.a, 24, is_signed) * extend_bits(in.b, 24, is_signed);
    __int128 part = integer_value(form.type, form.variant == HIGH_PART ? whole >> 16 : whole);
    return finish_sum(form, part + integer_value(form.type, in.c));
}

LANE_HANDLER(divide) {
    return B ? A / B : -1;
}

LANE_HANDLER(modulo) {
    return B ? A % B : -1;
}

LANE_HANDLER(minimum) {
    return A < B ? in.a : in.b;
}

LANE_HANDLER(maximum) {
    return A > B ? in.a : in.b;
}

/* With one source this is the absolute value. */
LANE_HANDLER(sum_of_difference) {
    return (A < B ? B - A : A - B) + in.c;
}

enum { FOUR_BYTES, TWO_LOW_BYTES, TWO_HIGH_BYTES };

LANE_HANDLER(dot_product) {
    unsigned a_bits = form.variant == FOUR_BYTES ? 8 : 16;
    uint64_t a = in.a, b = form.variant == TWO_HIGH_BYTES ? in.b >> 16 : in.b, sum = in.c;
    for (unsigned done = 0; done < 32; done += a_bits, a >>= a_bits, b >>= 8)
        sum += extend_bits(a, a_bits, is_in(form.type, SIGNED)) *
               extend_bits(b, 8, is_in(form.second_type, SIGNED));
    return sum;
}

enum { PART_BITS = 31, SUMMED = 32 };

/* The distances between packed bytes or halves: packed again, or summed onto a third source. */
LANE_HANDLER(packed_difference) {
    unsigned bits = form.variant & PART_BITS;
    uint64_t result = form.variant & SUMMED ? in.c : 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        bool is_signed = is_in(form.second_type, SIGNED);
        uint64_t distance = llabs((int64_t)(extend_bits(in.a >> shift, bits, is_signed) -
                                            extend_bits(in.b >> shift, bits, is_signed)));
        if (form.sat && is_in(form.type, SIGNED) && distance > low_bits(bits - 1))
            distance = low_bits(bits - 1);
        result += form.variant & SUMMED ? distance : distance << shift;
    }
    return result;
}

enum { CARRY_IN = 1, CARRY_OUT = 2, SUBTRACT = 4, MULTIPLY_LOW = 8, MULTIPLY_HIGH = 16 };

/* Extended precision. As on a GPU, a subtraction adds the complement, so it leaves the flag set
 * when it does not borrow. That shows only where additions and subtractions share a chain. */
PLAIN_HANDLER(with_carry) {
    Form form = form_of(operands);
    unsigned bits = bits_of(form.type);
    Lanes carry_in = form.variant & SUBTRACT ? ALL_LANES : 0, carry_out = 0;
    if (form.variant & CARRY_IN)
        carry_in = *SOURCE(Lanes, form.source_count);
    FOR_LANES (lane) {
        Sources in = lane_sources(frame, operands, lane);
        uint64_t left = in.a, right = form.variant & SUBTRACT ? ~in.b : in.b;
        if (form.variant & (MULTIPLY_LOW | MULTIPLY_HIGH)) {
            left = product(form, in) >> (form.variant & MULTIPLY_HIGH ? bits : 0);
            right = in.c;
        }
        unsigned __int128 sum = carry_in >> lane & 1;
        sum += (unsigned __int128)(left & low_bits(bits)) + (right & low_bits(bits));
        set_lane_result(frame, operands, lane, sum);
        carry_out |= (Lanes)(sum >> bits) << lane;
    }
    if (form.variant & CARRY_OUT)
        *RESULT(Lanes, 1) = carry_out;
}

static bool choose_carry(const PtxInstruction *instruction, AluChoice *choice) {
    static const char *const shapes[2][4] = {{"", "T=TTc", "Tc=TT", "Tc=TTc"},
                                             {"", "T=TTTc", "Tc=TTT", "Tc=TTTc"}};
    PtxOpcode opcode = instruction->opcode;
    bool multiplies = opcode == PTX_MAD || opcode == PTX_MADC;
    unsigned variant = ptx_has(instruction, MOD_CC) ? CARRY_OUT : 0;
    if (opcode == PTX_ADDC || opcode == PTX_SUBC || opcode == PTX_MADC)
        variant |= CARRY_IN;
    if (!variant || !is_in(instruction->types[0], BITS_32 | BITS_64))
        return false;
    const char *shape = shapes[multiplies][variant];
    if (opcode == PTX_SUB || opcode == PTX_SUBC)
        variant |= SUBTRACT;
    if (multiplies)
        variant |= ptx_has(instruction, MOD_HI) ? MULTIPLY_HIGH : MULTIPLY_LOW;
    return choose_handler(instruction, shape, &with_carry, variant, choice);
}

static const Row rows[] = {
    {PTX_ADD, ONLY(S32), MOD_SAT, "T=TT", &add_saturated, 0},
    {PTX_ADD, BITS_16 | BITS_32, ANY_FORM, "T=TT", &add_32, 0},
    {PTX_ADD, BITS_64, ANY_FORM, "T=TT", &add_64, 0},
    {PTX_SUB, ONLY(S32), MOD_SAT, "T=TT", &sub_saturated, 0},
    {PTX_SUB, BITS_16 | BITS_32, ANY_FORM, "T=TT", &sub_32, 0},
    {PTX_SUB, BITS_64, ANY_FORM, "T=TT", &sub_64, 0},
    {PTX_NEG, BITS_16 | BITS_32, ANY_FORM, "T=T", &neg_32, 0},
    {PTX_NEG, BITS_64, ANY_FORM, "T=T", &neg_64, 0},
    {PTX_ABS, ONLY(S32), ANY_FORM, "T=T", &abs_32, 0},
    {PTX_ABS, SIGNED, ANY_FORM, "T=T", &sum_of_difference, 0},
    {PTX_SAD, INTEGERS, ANY_FORM, "T=TTT", &sum_of_difference, 0},
    {PTX_VABSDIFF2, BITS_32, MOD_ADD, "u=uuu", &packed_difference, 16 | SUMMED},
    {PTX_VABSDIFF2, BITS_32, ANY_FORM, "u=uuu", &packed_difference, 16},
    {PTX_VABSDIFF4, BITS_32, MOD_ADD, "u=uuu", &packed_difference, 8 | SUMMED},
    {PTX_VABSDIFF4, BITS_32, ANY_FORM, "u=uuu", &packed_difference, 8},

    {PTX_MUL, BITS_16 | BITS_32, MOD_LO, "T=TT", &mul_32, 0},
    {PTX_MUL, BITS_64, MOD_LO, "T=TT", &mul_64, 0},
    {PTX_MUL, ONLY(S32), MOD_HI, "T=TT", &mul_hi_s32, 0},
    {PTX_MUL, ONLY(U32), MOD_HI, "T=TT", &mul_hi_u32, 0},
    {PTX_MUL, INTEGERS, MOD_HI, "T=TT", &mad_high, 0},
    {PTX_MUL, ONLY(S16), MOD_WIDE, "W=TT", &mul_wide_s16, 0},
    {PTX_MUL, ONLY(U16), MOD_WIDE, "W=TT", &mul_wide_u16, 0},
    {PTX_MUL, ONLY(S32), MOD_WIDE, "W=TT", &mul_wide_s32, 0},
    {PTX_MUL, ONLY(U32), MOD_WIDE, "W=TT", &mul_wide_u32, 0},
    {PTX_MAD, BITS_16 | BITS_32, MOD_LO, "T=TTT", &mad_32, 0},
    {PTX_MAD, BITS_64, MOD_LO, "T=TTT", &mad_64, 0},
    {PTX_MAD, INTEGERS, MOD_HI, "T=TTT", &mad_high, 0},
    {PTX_MAD, BITS_16, MOD_WIDE, "W=TTW", &mad_wide, 0},
    {PTX_MAD, ONLY(S32), MOD_WIDE, "W=TTW", &mad_wide_s32, 0},
    {PTX_MAD, ONLY(U32), MOD_WIDE, "W=TTW", &mad_wide_u32, 0},
    {PTX_MUL24, BITS_32, MOD_LO, "T=TT", &mad_24, LOW_PART},
    {PTX_MUL24, BITS_32, MOD_HI, "T=TT", &mad_24, HIGH_PART},
    {PTX_MAD24, BITS_32, MOD_LO, "T=TTT", &mad_24, LOW_PART},
    {PTX_MAD24, BITS_32, MOD_HI, "T=TTT", &mad_24, HIGH_PART},
    {PTX_DP4A, BITS_32, ANY_FORM, "u=uuu", &dot_product, FOUR_BYTES},
    {PTX_DP2A, BITS_32, MOD_LO, "u=uuu", &dot_product, TWO_LOW_BYTES},
    {PTX_DP2A, BITS_32, MOD_HI, "u=uuu", &dot_product, TWO_HIGH_BYTES},

    {PTX_DIV, ONLY(S32), ANY_FORM, "T=TT", &div_s32, 0},
    {PTX_DIV, ONLY(U32), ANY_FORM, "T=TT", &div_u32, 0},
    {PTX_DIV, INTEGERS, ANY_FORM, "T=TT", &divide, 0},
    {PTX_REM, ONLY(S32), ANY_FORM, "T=TT", &rem_s32, 0},
    {PTX_REM, ONLY(U32), ANY_FORM, "T=TT", &rem_u32, 0},
    {PTX_REM, INTEGERS, ANY_FORM, "T=TT", &modulo, 0},

    {PTX_MIN, ONLY(S32), ANY_FORM, "T=TT", &min_s32, 0},
    {PTX_MIN, ONLY(U32), ANY_FORM, "T=TT", &min_u32, 0},
    {PTX_MIN, ONLY(S64), ANY_FORM, "T=TT", &min_s64, 0},
    {PTX_MIN, ONLY(U64), ANY_FORM, "T=TT", &min_u64, 0},
    {PTX_MIN, BITS_16, ANY_FORM, "T=TT", &minimum, 0},
    {PTX_MAX, ONLY(S32), ANY_FORM, "T=TT", &max_s32, 0},
    {PTX_MAX, ONLY(U32), ANY_FORM, "T=TT", &max_u32, 0},
    {PTX_MAX, ONLY(S64), ANY_FORM, "T=TT", &max_s64, 0},
    {PTX_MAX, ONLY(U64), ANY_FORM, "T=TT", &max_u64, 0},
    {PTX_MAX, BITS_16, ANY_FORM, "T=TT", &maximum, 0},
};

AluHandler *alu_mad_wide(bool is_signed) {
    return handler_for_this_host(is_signed ? &mad_wide_s32 : &mad_wide_u32);
}

bool choose_integer(const PtxInstruction *instruction, AluChoice *choice) {
    if (ptx_has(instruction, MOD_RELU)) /* needs a later device */
        return false;
    bool is_packed = instruction->opcode == PTX_VABSDIFF2 || instruction->opcode == PTX_VABSDIFF4;
    if (is_packed && instruction->types[1] != instruction->types[2])
        return false;
    return choose_carry(instruction, choice) ||
           choose_row(instruction, rows, COUNT_OF(rows), choice);
}
