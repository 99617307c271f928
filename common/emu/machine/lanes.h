/* A warp's registers. Each holds a value for all 32 lanes, side by side, so that a loop over the
 * lanes compiles to vector instructions:
 *
 *   predicate         uint32_t, one bit a lane
 *   8 to 32 bits      uint32_t[32]; bits above the type's width are unspecified
 *   64 bits           uint64_t[32]
 */
#ifndef MACHINE_LANES_H
#define MACHINE_LANES_H

#include <stdint.h>

enum { WARP_SIZE = 32 };

typedef uint32_t Lanes; /* a set of lanes */
#define ALL_LANES 0xffffffffu

/* A register's byte offset in its frame; a multiple of 64 unless it is a predicate. */
typedef uint32_t Slot;

#define FOR_LANES(lane) for (unsigned lane = 0; (lane) < WARP_SIZE; (lane)++)
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (unsigned rest_ = (lanes), lane; rest_ && ((lane) = __builtin_ctz(rest_), 1);              \
         rest_ &= rest_ - 1)

/* Runs a statement for each of the lanes, with no search for the next if all are there. */
#define EACH_LANE_DO(lane, lanes, ...)                                                             \
    do {                                                                                           \
        if ((lanes) == ALL_LANES) {                                                                \
            _Pragma("GCC unroll 8") FOR_LANES (lane) {                                             \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        } else {                                                                                   \
            FOR_EACH_LANE (lane, lanes)                                                            \
                __VA_ARGS__;                                                                       \
        }                                                                                          \
    } while (0)

/* Eight lanes' words as one vector. A register that is written a word at a time and then read as
 * vectors stalls the host, so loads must not leave that choice to the compiler. */
typedef uint32_t Eight __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint64_t Four __attribute__((vector_size(32), aligned(8), may_alias));
enum { EIGHTS = WARP_SIZE / 8, FOURS = WARP_SIZE / 4 };

#define INLINE static inline __attribute__((always_inline))
/* For the long way round, so that the short way need not save registers for it. */
#define OUT_OF_LINE static __attribute__((noinline))

/* All ones in those of the lanes from `8 * i` on that are in the set; or from `4 * i` on. */
#define EIGHT_BITS(i) ((Eight){1, 2, 4, 8, 16, 32, 64, 128} << 8 * (i))
#define FOUR_BITS(i) ((Four){1, 2, 4, 8} << 4 * (i))
#define EIGHT_MASK(lanes, i) ((Eight)((EIGHT_BITS(i) & (lanes)) == EIGHT_BITS(i)))
#define FOUR_MASK(lanes, i) ((Four)((FOUR_BITS(i) & (lanes)) == FOUR_BITS(i)))

/* An Eight made of the words of two others, which are numbered from 0 to 15. */
#if defined(__clang__)
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (Eight){__VA_ARGS__})
#endif

typedef uint64_t Two __attribute__((vector_size(16), may_alias));
#define ANY_BIT(...)                                                                               \
    __extension__({                                                                                \
        union {                                                                                    \
            Four whole;                                                                            \
            Two halves[2];                                                                         \
        } parts_ = {(Four)(__VA_ARGS__)};                                                          \
        Two either_ = parts_.halves[0] | parts_.halves[1];                                         \
        (either_[0] | either_[1]) != 0;                                                            \
    })

/* Copies some lanes of a register, whose width is as in RegisterInfo. */
INLINE void lanes_blend(void *target, const void *source, unsigned width, Lanes lanes) {
    if (lanes == ALL_LANES && width) {
        for (unsigned i = 0; i < EIGHTS; i++)
            ((Eight *)target)[i] = ((const Eight *)source)[i];
        for (unsigned i = EIGHTS; width == 8 && i < FOURS; i++)
            ((Eight *)target)[i] = ((const Eight *)source)[i];
    } else if (width == 4) {
        Eight *to = target;
        for (unsigned i = 0; i < EIGHTS; i++)
            to[i] ^= (to[i] ^ ((const Eight *)source)[i]) & EIGHT_MASK(lanes, i);
    } else if (width == 8) {
        Four *to = target;
        for (unsigned i = 0; i < FOURS; i++)
            to[i] ^= (to[i] ^ ((const Four *)source)[i]) & FOUR_MASK(lanes, i);
    } else {
        *(Lanes *)target ^= (*(Lanes *)target ^ *(const Lanes *)source) & lanes;
    }
}

/* Compiles a function for AVX2 as well as for the baseline; the loader picks one. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 8 && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

#endif
