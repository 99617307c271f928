/* What the differential test cannot show: that this host's handlers, whichever they are, agree
 * with known results, work in place, and round as the host's own conversions do. */
#include <criterion/criterion.h>
#include <fenv.h>
#include <stdio.h>

#include "machine/alu/floats.h"

enum { REGISTER_BYTES = WARP_SIZE * sizeof(uint64_t), FIRST_RESULT = ALU_SOURCES };

static _Alignas(64) char frame[(ALU_SOURCES + ALU_RESULTS) * REGISTER_BYTES];

typedef struct {
    const char *opcode;
    int source_count;
    uint64_t a, b, c, result;
} Example;

static const Example examples[] = {
    {"div.s32", 2, 0x80000000, 0xffffffff, 0, 0x80000000},
    {"div.u32", 2, 0xffffffff, 3, 0, 0x55555555},
    {"div.u64", 2, 5, 0, 0, UINT64_MAX},
    {"rem.s32", 2, (uint32_t)-7, 3, 0, 0xffffffff},
    {"mul.hi.s64", 2, UINT64_MAX, 2, 0, UINT64_MAX},
    {"mul.wide.s16", 2, 0x1234fffe, 3, 0, 0xfffffffa},
    {"mad.wide.u32", 3, 0xffffffff, 0xffffffff, 1, 0xfffffffe00000002},
    {"shl.b32", 2, 1, 32, 0, 0},
    {"shr.s64", 2, SIGN_64, 1000, 0, UINT64_MAX},
    {"shr.u16", 2, 0xffff8000, 15, 0, 1},
    {"bfe.s32", 3, 0x80000000, 28, 8, 0xfffffff8},
    {"prmt.b32", 3, 0x03020180, 0x07060504, 0x7841, 0x07ff0401},
    {"add.f32", 2, EXPONENT_32, SIGN_32 | EXPONENT_32, 0, NAN_32},
    {"add.rp.f32", 2, 0x3f800000, 1, 0, 0x3f800001},
    {"add.f32", 2, 0x3f800000, 1, 0, 0x3f800000},
    {"add.sat.f32", 2, NAN_32, 0, 0, 0},
    {"mul.f32", 2, 0x00800000, 0x3f7fffff, 0, 0x00800000},
    {"mul.ftz.f32", 2, 0x00800000, 0x3f7fffff, 0, 0},
    {"fma.rn.f32", 3, 0x3f800001, 0x3f7fffff, 0xbf800000, 0x337ffffe},
    {"min.f32", 2, 0, SIGN_32, 0, SIGN_32},
    {"max.f32", 2, NAN_32, 0xbf800000, 0, 0xbf800000},
    {"rsqrt.approx.f32", 1, 0x40800000, 0, 0, 0x3f000000},
    {"ex2.approx.f32", 1, 0x3f000000, 0, 0, 0x3fb504f3},
    {"sqrt.rn.f64", 1, 0xbff0000000000000, 0, 0, NAN_64},
    {"add.f16x2", 2, 0x7bff3c00, 0x7bff1000, 0, 0x7c003c00},
    {"cvt.rzi.s32.f32", 1, NAN_32, 0, 0, 0},
    {"cvt.rzi.u32.f32", 1, 0x4f7fffff, 0, 0, 0xffffff00},
    {"cvt.rni.s32.f32", 1, 0xc0200000, 0, 0, 0xfffffffe},
    {"cvt.rzi.s32.f64", 1, NAN_64, 0, 0, 0x80000000},
    {"cvt.rmi.f32.f32", 1, SIGN_32 | 1, 0, 0, 0xbf800000},
    {"cvt.s8.u32", 1, 0x180, 0, 0, 0xffffff80},
    {"cvt.rn.f16.f32", 1, 0x33000001, 0, 0, 1},
};

/* Each source is written as this constant, which only a shift looks at. */
static bool choose_with(const char *opcode, int source_count, unsigned constant,
                        AluChoice *choice) {
    char sources[40], text[200], error[200];
    snprintf(sources, sizeof sources, ", %2u, %2u, %2u", constant, constant, constant);
    int length = snprintf(text, sizeof text, ".version 8.0 .entry k() { %s _%.*s; }", opcode,
                          4 * source_count, sources);
    PtxModule *module = ptx_parse(text, length, error, sizeof error);
    cr_assert(module, "%s", error);
    bool chosen = alu_choose(module->functions.items->instructions.items, choice);
    ptx_free(module);
    return chosen;
}

static bool choose(const char *opcode, int source_count, AluChoice *choice) {
    return choose_with(opcode, source_count, 99, choice);
}

static void *element(Slot slot, PtxType type, unsigned lane) {
    return frame + slot + (size_t)lane * (ptx_type_size(type) == 8 ? 8 : 4);
}

/* In place, the second source is also written as a constant. */
static void check_example(const Example *example, bool in_place) {
    AluChoice choice;
    unsigned constant = in_place && example->b < 99 ? example->b : 99;
    cr_assert(choose_with(example->opcode, example->source_count, constant, &choice), "%s",
              example->opcode);
    size_t result_bytes = ptx_type_size(choice.result_types[0]) == 8 ? 8 : 4;
    AluOperands operands = {.mode = choice.mode, .result = {FIRST_RESULT * REGISTER_BYTES}};
    const uint64_t values[] = {example->a, example->b, example->c};
    for (int i = 0; i < example->source_count; i++) {
        size_t bytes = ptx_type_size(choice.source_types[i]) == 8 ? 8 : 4;
        operands.source[i] = i * REGISTER_BYTES;
        FOR_LANES (lane)
            memcpy(element(operands.source[i], choice.source_types[i], lane), &values[i], bytes);
        if (in_place && bytes == result_bytes)
            operands.result[0] = operands.source[i];
    }
    choice.handler(frame, &operands);
    FOR_LANES (lane) {
        uint64_t result = 0;
        memcpy(&result, element(operands.result[0], choice.result_types[0], lane), result_bytes);
        cr_assert_eq(result, example->result, "%s gave %llx in lane %u", example->opcode,
                     (unsigned long long)result, lane);
    }
}

Test(alu, gives_known_results_in_every_lane_and_in_place) {
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        check_example(&examples[i], false);
        check_example(&examples[i], true);
    }
}

Test(alu, refuses_what_it_does_not_know) {
    AluChoice choice;
    cr_expect_not(choose("add.s32", 1, &choice));
    cr_expect_not(choose("mul.s32", 2, &choice));
    cr_expect_not(choose("sin.approx.f64", 1, &choice));
    cr_expect_not(choose("cvt.f32", 1, &choice));
    cr_expect_not(choose("ld.global.f32", 1, &choice));
}

Test(alu, counts_flops) {
    AluChoice choice;
    cr_expect(choose("fma.rn.f32", 3, &choice) && choice.flops == 2);
    cr_expect(choose("fma.rn.f16x2", 3, &choice) && choice.flops == 4);
    cr_expect(choose("mad.lo.s32", 3, &choice) && choice.flops == 0);
}

static uint64_t random_bits(void) {
    return (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ (uint64_t)random();
}

Test(alu, shifts_and_counts_bits_as_the_host_does) {
    srandom(2);
    for (int trial = 0; trial < 400; trial++) {
        uint64_t wide = random_bits();
        uint32_t word = (uint32_t)(wide >> random() % 64), by = random() % 32;
        uint32_t zeros = word ? __builtin_clz(word) : 32;
        const Example trials[] = {
            {"shl.b32", 2, word, by, 0, word << by},
            {"shl.b64", 2, wide, by, 0, wide << by},
            {"shr.u32", 2, word, by, 0, word >> by},
            {"shr.s32", 2, word, by, 0, (uint32_t)((int32_t)word >> by)},
            {"popc.b32", 1, word, 0, 0, __builtin_popcount(word)},
            {"clz.b32", 1, word, 0, 0, zeros},
            {"bfind.u32", 1, word, 0, 0, 31 - zeros},
        };
        for (size_t i = 0; i < COUNT_OF(trials); i++)
            check_example(&trials[i], trial % 2);
    }
}

Test(alu, rounds_as_the_host_does_in_every_mode) {
    const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    srandom(1);
    for (int trial = 0; trial < 40000; trial++) {
        Rounding rounding = (Rounding)(trial % 4);
        volatile int64_t whole = (int64_t)(random_bits() << random() % 64) >> random() % 64;
        volatile double real = ldexp((double)whole, (int)(random() % 360) - 220);
        fesetround(host_modes[rounding]);
        volatile float from_real = (float)real, from_whole = (float)whole;
        volatile double double_from_whole = (double)whole;
        fesetround(FE_TONEAREST);
        cr_assert_eq(round_float(TYPE_F32, real, rounding), float_bits(from_real), "%a", real);
        cr_assert_eq(round_integer_to_float(TYPE_F32, whole, rounding), float_bits(from_whole));
        cr_assert_eq(round_integer_to_float(TYPE_F64, whole, rounding),
                     double_bits(double_from_whole));
    }
}

Test(alu, every_half_survives_a_round_trip) {
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        double value = float_value(TYPE_F16, bits, false);
        cr_assert_eq(round_float(TYPE_F16, value, ROUND_DOWN), isnan(value) ? 0x7fff : bits);
    }
}
