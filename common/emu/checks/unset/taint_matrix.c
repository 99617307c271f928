/* Unset values through the tensor cores. One spoils only the row or column that it is summed into,
 * so junk in the padding of a tile is no error unless that part of the result is used. */
#include <string.h>

#include "checks/unset/taint.h"
#include "machine/matrix/matrix.h"

/* For each byte of an operand: 0 if it is set, or else 1 + an index among the origins. */
typedef uint16_t Mark;
typedef VECTOR(TaintOrigin) Origins;

static bool has_unset_source(const Tainter *self, const Meeting *meeting) {
    for (const Path *part = meeting->parts; part < meeting->parts + meeting->part_count; part++)
        for (uint32_t i = 1; i < part->op->in_count; i++)
            if (taint_lanes(self, part->frame, part->op->in[i]))
                return true;
    return false;
}

static bool has_unset_chunk(const Tainter *self, const Warp *warp, const SharedOperand *operand) {
    const uint8_t *codes = taint_block(self, warp)->shared_codes;
    const uint64_t all_set = 0x0101010101010101U * BYTE_SET;
    uint64_t differs = 0;
    for (uint32_t i = 0; i < operand->count; i++) {
        const uint64_t *halves = (const uint64_t *)(codes + operand->offsets[i]);
        differs |= (halves[0] ^ all_set) | (halves[1] ^ all_set);
    }
    return differs;
}

static void mark_registers(const Tainter *self, const Meeting *meeting, uint32_t first,
                           uint32_t count, Origins *origins, Mark *marks) {
    for (const Path *part = meeting->parts; part < meeting->parts + meeting->part_count; part++) {
        for (uint32_t i = 0; i < count; i++) {
            const Taint *taint = taint_of(self, part->frame, part->op->in[first + i]);
            size_t width = frame_width(part->frame, part->op->in[first + i]);
            FOR_EACH_LANE (lane, taint ? taint->lanes & part->lanes : 0) {
                VECTOR_PUSH(*origins, taint_origin(taint, lane));
                for (size_t byte = 0; byte < width; byte++)
                    if (taint->bits[lane] >> 8 * byte & 0xff)
                        marks[(i * WARP_SIZE + lane) * width + byte] = origins->count;
            }
        }
    }
}

static void mark_chunks(const Tainter *self, const Warp *warp, const SharedOperand *operand,
                        uint32_t element_size, Origins *origins, Mark *marks) {
    const uint8_t *codes = taint_block(self, warp)->shared_codes;
    for (size_t i = 0; i < (size_t)operand->count * CHUNK_BYTES; i++) {
        uint32_t at = operand->offsets[i / CHUNK_BYTES] + i % CHUNK_BYTES;
        if (codes[at] == BYTE_SET)
            continue;
        TaintOrigin origin = taint_origin_for(self, warp, codes[at], operand->region,
                                              at - operand->region->array->offset);
        origin.size = element_size;
        VECTOR_PUSH(*origins, origin);
        marks[i] = origins->count;
    }
}

static Mark mark_of(const Fragment *fragment, const Mark *marks, size_t element) {
    size_t bits = element_bits(fragment->type);
    const Mark *first = marks + fragment->places[element] * bits / 8;
    Mark mark = 0;
    for (size_t i = 0; i < (bits + 7) / 8 && !mark; i++)
        mark = first[i];
    return mark;
}

static void mark_product(const Product *product, Mark *const operands[3], Mark *results) {
    enum { MOST_LINES = 256 };
    Mark rows[MOST_LINES] = {0}, columns[MOST_LINES] = {0};
    size_t n = product->b.columns;
    size_t depth = product->a.columns;
    for (size_t i = product->a.rows * depth; i-- > 0;) {
        Mark mark = mark_of(&product->a, operands[0], i);
        rows[i / depth] = mark ? mark : rows[i / depth];
    }
    for (size_t i = product->b.rows * n; i-- > 0;) {
        Mark mark = mark_of(&product->b, operands[1], i);
        columns[i / n / depth * n + i % n] = mark ? mark : columns[i / n / depth * n + i % n];
    }
    size_t size = element_bits(product->d.type) / 8;
    for (size_t i = 0; i < product->d.rows * n; i++) {
        size_t which = i / n * product->batch / product->d.rows;
        Mark mark = mark_of(&product->c, operands[2], i);
        mark = mark ? mark : rows[i / n] ? rows[i / n] : columns[which * n + i % n];
        for (size_t byte = 0; byte < size; byte++)
            results[product->d.places[i] * size + byte] = mark;
    }
}

static void mark_factors(Tainter *self, Warp *warp, const Meeting *meeting, Origins *origins,
                         Mark *results) {
    const MatrixOp *matrix = warp->now.op->matrix;
    const Fragment *fragments[] = {&matrix->product.a, &matrix->product.b, &matrix->product.c};
    Mark *operands[COUNT_OF(fragments)];
    uint32_t first = 1;
    for (size_t i = 0; i < COUNT_OF(fragments); first += fragment_sources(fragments[i++])) {
        operands[i] = NEW(Mark, FRAGMENT_BYTES);
        if (!fragments[i]->registers) {
            mark_chunks(self, warp, &meeting->operands[i], element_bits(fragments[i]->type) / 8,
                        origins, operands[i]);
        } else if (i < 2 || matrix_adds_sums(&warp->now)) {
            mark_registers(self, meeting, first, fragments[i]->registers, origins, operands[i]);
        }
    }
    mark_product(&matrix->product, operands, results);
    VECTOR_EACH (origin, *origins)
        *origin = taint_computed(warp, *origin);
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        free(operands[i]);
}

static void mark_moved(Tainter *self, const Meeting *meeting, Origins *origins, Mark *results) {
    const Op *op = meeting->parts[0].op;
    const Rearrangement *plan = &op->matrix->rearrangement;
    Mark *sources = NEW(Mark, FRAGMENT_BYTES);
    mark_registers(self, meeting, 1, op->in_count - 1, origins, sources);
    for (size_t i = 0; i < plan->count; i++) {
        memcpy(&results[i * plan->unit], &sources[(size_t)plan->from[i] * plan->unit],
               plan->unit * sizeof(Mark));
    }
    free(sources);
}

static void give(Tainter *self, Warp *warp, const Path *part, const Origins *origins,
                 const Mark *marks) {
    for (uint32_t i = 0; i < part->op->out_count; i++) {
        size_t width = frame_width(part->frame, part->op->out[i]);
        taint_clear(self, warp, part->frame, part->op->out[i], part->lanes);
        FOR_EACH_LANE (lane, origins->count ? part->lanes : 0) {
            uint64_t bits = 0;
            Mark mark = 0;
            for (size_t byte = width; byte-- > 0;) {
                Mark own = marks[(i * WARP_SIZE + lane) * width + byte];
                bits = bits << 8 | (own ? 0xff : 0);
                mark = own ? own : mark;
            }
            if (mark)
                taint_set(self, warp, part->frame, part->op->out[i], lane, bits,
                          origins->items[mark - 1]);
        }
    }
}

void taint_matrix(Tainter *self, Warp *warp, const Meeting *meeting) {
    MatrixKind kind = warp->now.op->matrix->kind;
    bool is_tainted = taint_warp(self, warp)->tainted;
    bool has_unset =
        (is_tainted && has_unset_source(self, meeting)) ||
        (kind == MATRIX_WARPGROUP && (has_unset_chunk(self, warp, meeting->operands) ||
                                      has_unset_chunk(self, warp, meeting->operands + 1)));
    if (kind == MATRIX_MEET || (!is_tainted && !has_unset))
        return;
    Origins origins = {0};
    Mark *results = has_unset ? NEW(Mark, FRAGMENT_BYTES) : NULL;
    if (has_unset && kind == MATRIX_REARRANGE)
        mark_moved(self, meeting, &origins, results);
    else if (has_unset)
        mark_factors(self, warp, meeting, &origins, results);
    for (const Path *part = meeting->parts; part < meeting->parts + meeting->part_count; part++)
        give(self, warp, part, &origins, results);
    VECTOR_FREE(origins);
    free(results);
}
