/* Arithmetic that translation adds: PTX has no single instruction for any of it. */
#ifndef MACHINE_HELPERS_H
#define MACHINE_HELPERS_H

#include "machine/alu.h"

/* Takes `size` bytes from byte `from` of source 0. With `inserts` they replace the bytes at `to`
 * in source 1; otherwise they are extended to the result's width. */
typedef union {
    struct {
        uint32_t from : 4, to : 4, size : 4;
        uint32_t wide_source : 1, wide_result : 1, is_signed : 1, inserts : 1;
    };
    uint32_t mode;
} ByteMove;

AluHandler helper_move_bytes;
AluHandler helper_not;      /* of a predicate */
AluHandler helper_equals;   /* source 0 == mode */
AluHandler helper_in_space; /* the address in source 0 lies in PtxSpace `mode` of the Memory in 1 */
AluHandler helper_to_window; /* a shared address, made generic */
AluHandler helper_zero_if;   /* source 0 ? 0 : mode */

/* Copies source 0, of this width, in the running lanes for which source 1 differs from `mode`. */
AluHandler *helper_blend(unsigned width);

#endif
