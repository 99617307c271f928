/* Comparisons, and the instructions that select by them. */
#include "machine/alu/floats.h"

#define FOUR_LANES(first) 1u << (first), 2u << (first), 4u << (first), 8u << (first)
static const uint32_t lane_bit[WARP_SIZE] = {FOUR_LANES(0),  FOUR_LANES(4),  FOUR_LANES(8),
                                             FOUR_LANES(12), FOUR_LANES(16), FOUR_LANES(20),
                                             FOUR_LANES(24), FOUR_LANES(28)};

/* A comparison is the set of the relations for which it holds. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8, ORDERED = 7, RELATIONS = 15 };

/* Swapping the operands and inverting the result make every comparison from a few. */
enum { INVERTED = 1, SWAPPED = 2 };

#define COMPARING_BODY(Type, condition)                                                            \
    unsigned variant = form_of(operands).variant;                                                  \
    const Type *all_a = SOURCE(Type, variant / SWAPPED % 2);                                       \
    const Type *all_b = SOURCE(Type, 1 - variant / SWAPPED % 2);                                   \
    Lanes holds = 0;                                                                               \
    FOR_LANES (lane) {                                                                             \
        const Type a = all_a[lane], b = all_b[lane];                                               \
        holds |= lane_bit[lane] & -(Lanes)(condition);                                             \
    }                                                                                              \
    *RESULT(Lanes, 0) = holds ^ -(variant & INVERTED);

#define COMPARING_HANDLER(name, Type, condition)                                                   \
    HANDLER(name) {                                                                                \
        COMPARING_BODY(Type, condition)                                                            \
    }

/* For the commonest. Compilers do not find the instruction that gathers a vector's signs. */
#ifdef __x86_64__
#define WORD_COMPARING_HANDLER(name, Type, condition)                                              \
    static void name##_portable(char *frame, const AluOperands *operands) {                        \
        COMPARING_BODY(Type, condition)                                                            \
    }                                                                                              \
    __attribute__((target("avx2"))) static void name##_avx2(char *frame,                           \
                                                            const AluOperands *operands) {         \
        typedef Type Vector __attribute__((vector_size(32), may_alias));                           \
        typedef float Signs __attribute__((vector_size(32)));                                      \
        unsigned variant = form_of(operands).variant;                                              \
        const Vector *all_a = SOURCE(Vector, variant / SWAPPED % 2);                               \
        const Vector *all_b = SOURCE(Vector, 1 - variant / SWAPPED % 2);                           \
        Lanes holds = 0;                                                                           \
        for (unsigned i = 0; i < EIGHTS; i++) {                                                    \
            const Vector a = all_a[i], b = all_b[i];                                               \
            holds |= (Lanes)__builtin_ia32_movmskps256((Signs)(condition)) << 8 * i;               \
        }                                                                                          \
        *RESULT(Lanes, 0) = holds ^ -(variant & INVERTED);                                         \
    }                                                                                              \
    static const AluBuilds name = {name##_portable, name##_avx2};
#else
#define WORD_COMPARING_HANDLER COMPARING_HANDLER
#endif

#define SELECTING_HANDLER(name, Type)                                                              \
    HANDLER(name) {                                                                                \
        const Type *all_a = SOURCE(Type, 0), *all_b = SOURCE(Type, 1);                             \
        __typeof__(Type) *results = RESULT(Type, 0);                                               \
        Lanes first = *SOURCE(Lanes, 2);                                                           \
        ACROSS_LANES (lane) {                                                                      \
            const Type a = all_a[lane], b = all_b[lane];                                           \
            results[lane] = first & lane_bit[lane] ? a : b;                                        \
        }                                                                                          \
    }

/* clang-format off */
COMPARING_HANDLER(equal_16, uint32_t, a << 16 == b << 16)
WORD_COMPARING_HANDLER(equal_32, uint32_t, a == b)
COMPARING_HANDLER(equal_64, uint64_t, a == b)
COMPARING_HANDLER(less_s16, uint32_t, (int32_t)(a << 16) < (int32_t)(b << 16))
COMPARING_HANDLER(less_u16, uint32_t, a << 16 < b << 16)
WORD_COMPARING_HANDLER(less_s32, int32_t, a < b)
WORD_COMPARING_HANDLER(less_u32, uint32_t, a < b)
COMPARING_HANDLER(less_s64, int64_t, a < b)
COMPARING_HANDLER(less_u64, uint64_t, a < b)
WORD_COMPARING_HANDLER(equal_f32, float, a == b)
WORD_COMPARING_HANDLER(less_f32, float, a < b)
WORD_COMPARING_HANDLER(at_most_f32, float, a <= b)
COMPARING_HANDLER(equal_ftz, float, flush(a) == flush(b))
COMPARING_HANDLER(less_ftz, float, flush(a) < flush(b))
COMPARING_HANDLER(at_most_ftz, float, flush(a) <= flush(b))
COMPARING_HANDLER(ordered_f32, float, (a == a) & (b == b))
COMPARING_HANDLER(equal_f64, double, a == b)
COMPARING_HANDLER(less_f64, double, a < b)
COMPARING_HANDLER(at_most_f64, double, a <= b)
SELECTING_HANDLER(select_32, uint32_t)
SELECTING_HANDLER(select_64, uint64_t)
/* clang-format on */

static const struct {
    uint32_t types;
    bool ftz;
    uint8_t comparison;
    const AluBuilds *handler;
} fast_comparisons[] = {
    {BITS_16, false, EQUAL, &equal_16},
    {BITS_32, false, EQUAL, &equal_32},
    {BITS_64, false, EQUAL, &equal_64},
    {ONLY(S16), false, LESS, &less_s16},
    {ONLY(U16), false, LESS, &less_u16},
    {ONLY(S32), false, LESS, &less_s32},
    {ONLY(U32), false, LESS, &less_u32},
    {ONLY(S64), false, LESS, &less_s64},
    {ONLY(U64), false, LESS, &less_u64},
    {ONLY(F32), false, EQUAL, &equal_f32},
    {ONLY(F32), false, LESS, &less_f32},
    {ONLY(F32), false, LESS | EQUAL, &at_most_f32},
    {ONLY(F32), false, ORDERED, &ordered_f32},
    {ONLY(F32), true, EQUAL, &equal_ftz},
    {ONLY(F32), true, LESS, &less_ftz},
    {ONLY(F32), true, LESS | EQUAL, &at_most_ftz},
    {ONLY(F64), false, EQUAL, &equal_f64},
    {ONLY(F64), false, LESS, &less_f64},
    {ONLY(F64), false, LESS | EQUAL, &at_most_f64},
};

static unsigned comparison_of(const PtxInstruction *instruction) {
    static const struct {
        PtxModifier modifier;
        uint8_t relations;
    } names[] = {
        {MOD_EQ, EQUAL},
        {MOD_NE, LESS | GREATER},
        {MOD_LT, LESS},
        {MOD_LE, LESS | EQUAL},
        {MOD_GT, GREATER},
        {MOD_GE, GREATER | EQUAL},
        {MOD_LO, LESS},
        {MOD_LS, LESS | EQUAL},
        {MOD_HI, GREATER},
        {MOD_HS, GREATER | EQUAL},
        {MOD_EQU, UNORDERED | EQUAL},
        {MOD_NEU, UNORDERED | LESS | GREATER},
        {MOD_LTU, UNORDERED | LESS},
        {MOD_LEU, UNORDERED | LESS | EQUAL},
        {MOD_GTU, UNORDERED | GREATER},
        {MOD_GEU, UNORDERED | GREATER | EQUAL},
        {MOD_NUM, ORDERED},
        {MOD_NAN, UNORDERED},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (ptx_has(instruction, names[i].modifier))
            return names[i].relations;
    return 0;
}

static bool choose_fast_comparison(const PtxInstruction *instruction, unsigned comparison,
                                   AluChoice *choice) {
    PtxType type = instruction->types[0];
    for (unsigned variant = 0; variant <= (INVERTED | SWAPPED); variant++) {
        unsigned wanted = comparison;
        if (variant & INVERTED)
            wanted ^= is_in(type, FLOATS) ? RELATIONS : ORDERED;
        if (variant & SWAPPED && !(wanted & LESS) != !(wanted & GREATER))
            wanted ^= LESS | GREATER;
        for (size_t i = 0; i < COUNT_OF(fast_comparisons); i++)
            if (is_in(type, fast_comparisons[i].types) &&
                fast_comparisons[i].comparison == wanted &&
                fast_comparisons[i].ftz == ptx_has(instruction, MOD_FTZ))
                return choose_handler(instruction, "p=TT", fast_comparisons[i].handler, variant,
                                      choice);
    }
    return false;
}

static unsigned relation(unsigned type, uint64_t a, uint64_t b, bool ftz) {
    if (is_in(type, INTEGERS)) {
        __int128 difference = integer_value(type, a) - integer_value(type, b);
        return difference < 0 ? LESS : difference ? GREATER : EQUAL;
    }
    double x = float_value(type, a, ftz), y = float_value(type, b, ftz);
    return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
}

/* The general handlers' variant: the comparison, and how a third source joins the outcome. */
enum { ALONE = 0, WITH_AND = 16, WITH_OR = 32, WITH_XOR = 48, JOINS = 48 };

static Lanes compare(const char *frame, const AluOperands *operands, unsigned type, int shift) {
    Form form = form_of(operands);
    Lanes holds = 0;
    FOR_LANES (lane) {
        Sources in = lane_sources(frame, operands, lane);
        if (relation(type, in.a >> shift, in.b >> shift, form.ftz) & form.variant)
            holds |= lane_bit[lane];
    }
    return holds;
}

static Lanes join(const char *frame, const AluOperands *operands, Lanes holds) {
    switch (form_of(operands).variant & JOINS) {
    case WITH_AND:
        return holds & *SOURCE(Lanes, 2);
    case WITH_OR:
        return holds | *SOURCE(Lanes, 2);
    case WITH_XOR:
        return holds ^ *SOURCE(Lanes, 2);
    default:
        return holds;
    }
}

PLAIN_HANDLER(set_predicate) {
    *RESULT(Lanes, 0) = join(frame, operands, compare(frame, operands, form_of(operands).type, 0));
}

/* The second result is for the upper half of a pair, or else for the opposite outcome. */
PLAIN_HANDLER(set_two_predicates) {
    unsigned type = form_of(operands).type;
    Lanes first = compare(frame, operands, type, 0);
    Lanes second = is_in(type, HALF_PAIRS) ? compare(frame, operands, type, 16) : ~first;
    first = join(frame, operands, first);
    *RESULT(Lanes, 1) = join(frame, operands, second);
    *RESULT(Lanes, 0) = first;
}

/* True is 1.0 in a float and all ones in an integer. */
PLAIN_HANDLER(set_value) {
    Form form = form_of(operands);
    bool is_pair = is_in(form.second_type, HALF_PAIRS);
    uint32_t truth = is_in(form.type, FLOATS) ? round_float(form.type, 1, ROUND_NEAREST)
                                              : low_bits(is_pair ? 16 : 32);
    Lanes low = join(frame, operands, compare(frame, operands, form.second_type, 0));
    Lanes high =
        is_pair ? join(frame, operands, compare(frame, operands, form.second_type, 16)) : 0;
    FOR_LANES (lane)
        RESULT(uint32_t, 0)[lane] = (low >> lane & 1) * truth | (high >> lane & 1) * truth << 16;
}

LANE_HANDLER(select_by_sign) {
    return relation(form.second_type, in.c, 0, form.ftz) & (EQUAL | GREATER) ? in.a : in.b;
}

enum { IS_NAN = 1, IS_INFINITE = 2, IS_SUBNORMAL = 4, IS_NORMAL = 8 }; /* zero counts as normal */

PLAIN_HANDLER(test_class) {
    Form form = form_of(operands);
    double smallest_normal = form.type == TYPE_F32 ? 0x1p-126 : 0x1p-1022;
    Lanes holds = 0;
    FOR_LANES (lane) {
        double size = fabs(float_value(form.type, lane_sources(frame, operands, lane).a, false));
        unsigned class = isnan(size)                          ? IS_NAN
                         : isinf(size)                        ? IS_INFINITE
                         : size > 0 && size < smallest_normal ? IS_SUBNORMAL
                                                              : IS_NORMAL;
        holds |= class & form.variant ? lane_bit[lane] : 0;
    }
    *RESULT(Lanes, 0) = holds;
}

static const Row rows[] = {
    {PTX_SELP, NARROW, ANY_FORM, "T=TTp", &select_32, 0},
    {PTX_SELP, WIDE, ANY_FORM, "T=TTp", &select_64, 0},
    {PTX_SLCT, NARROW | WIDE, ANY_FORM, "T=TTS", &select_by_sign, 0},
    {PTX_TESTP, FLOATS, MOD_FINITE, "p=T", &test_class, IS_NORMAL | IS_SUBNORMAL},
    {PTX_TESTP, FLOATS, MOD_INFINITE, "p=T", &test_class, IS_INFINITE},
    {PTX_TESTP, FLOATS, MOD_NUMBER, "p=T", &test_class, IS_NORMAL | IS_SUBNORMAL | IS_INFINITE},
    {PTX_TESTP, FLOATS, MOD_NOTANUMBER, "p=T", &test_class, IS_NAN},
    {PTX_TESTP, FLOATS, MOD_NORMAL, "p=T", &test_class, IS_NORMAL},
    {PTX_TESTP, FLOATS, MOD_SUBNORMAL, "p=T", &test_class, IS_SUBNORMAL},
};

bool choose_comparison(const PtxInstruction *instruction, AluChoice *choice) {
    if (instruction->opcode != PTX_SETP && instruction->opcode != PTX_SET)
        return choose_row(instruction, rows, COUNT_OF(rows), choice);
    unsigned comparison = comparison_of(instruction);
    unsigned joins = ptx_has(instruction, MOD_AND)   ? WITH_AND
                     : ptx_has(instruction, MOD_OR)  ? WITH_OR
                     : ptx_has(instruction, MOD_XOR) ? WITH_XOR
                                                     : ALONE;
    unsigned variant = comparison | joins;
    if (!comparison || !is_in(instruction->types[0], NARROW | WIDE))
        return false;
    if (instruction->opcode == PTX_SET)
        return choose_handler(instruction, joins ? "T=SSp" : "T=SS", &set_value, variant, choice);
    return (!joins && choose_fast_comparison(instruction, comparison, choice)) ||
           choose_handler(instruction, joins ? "p=TTp" : "p=TT", &set_predicate, variant, choice) ||
           choose_handler(instruction, joins ? "pp=TTp" : "pp=TT", &set_two_predicates, variant,
                          choice);
}
