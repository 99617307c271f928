/* Unset values on their way into and out of memory, where each byte has a code. */
#include <string.h>

#include "checks/unset/taint.h"

#define FOUR_SET (0x01010101U * BYTE_SET)

static inline uint32_t count_unset(const uint8_t *codes, size_t size) {
    if (size == 4 && *(const uint32_t *)codes == FOUR_SET)
        return 0;
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += codes[i] != BYTE_SET;
    return count;
}

static uint32_t *shared_unset_bytes(Tainter *self, Warp *warp, const Region *region) {
    return &taint_owner(self, region)
                ->unset_bytes[region->array - warp->worker->run->kernel->shared.items];
}

/* Gives one lane's register the taint of the element whose byte codes these are. */
static void load(Tainter *self, Warp *warp, unsigned lane, Register target, const uint8_t *codes,
                 uint32_t size, const Region *region, int64_t offset) {
    uint64_t bits = 0;
    uint8_t code = BYTE_SET;
    for (uint32_t i = size; i-- > 0;) {
        bits = bits << 8 | (codes[i] == BYTE_SET ? 0 : 0xff);
        code = codes[i] == BYTE_SET ? code : codes[i];
    }
    if (warp->now.op->is_signed && bits > low_bytes(size) / 2)
        bits |= ~low_bytes(size); /* copies of an unset sign */
    if (bits) {
        taint_set(self, warp, warp->now.frame, target, lane, bits,
                  taint_origin_for(self, warp, code, region, offset));
    }
}

/* Whether the stored bytes stay unset. If not, this store is the mistake, and has been reported. */
static bool stays_unset(Tainter *self, Warp *warp, unsigned lane, TaintOrigin *origin,
                        const Allocation *target, bool is_whole) {
    bool is_lone = warp->now.op->is_lone && is_whole;
    origin->is_computed |= is_lone && origin->source == FROM_REGISTER;
    if (origin->source >= FROM_SHUFFLE ||
        (origin->is_computed && target && memory_host_can_reach(target))) {
        taint_report(self, warp, lane, origin, USE_RESULT);
        return false;
    }
    if (origin->is_computed)
        return taint_defer(self, warp, lane, origin);
    if (is_lone && origin->space != SPACE_GLOBAL)
        taint_report(self, warp, lane, origin, USE_COPY);
    return true;
}

/* Works out the byte codes for one element that a lane stores. False if all are set.
 * `target` is NULL outside global memory. */
static bool store(Tainter *self, Warp *warp, unsigned lane, Register source,
                  const Allocation *target, uint8_t codes[8]) {
    const Taint *taint = taint_of(self, warp->now.frame, source);
    uint32_t size = warp->now.op->element_size;
    uint64_t bits = taint && (taint->lanes >> lane & 1) ? taint->bits[lane] & low_bytes(size) : 0;
    memset(codes, BYTE_SET, 8);
    if (!bits)
        return false;
    TaintOrigin origin = taint_origin(taint, lane);
    if ((target || origin.source == FROM_RACE) &&
        !stays_unset(self, warp, lane, &origin, target, bits == low_bytes(size)))
        return false;
    /* A byte with a bit-field that has been set counts as set. */
    uint8_t code = taint_code_for(self, warp, &origin);
    for (uint32_t i = 0; i < size; i++) {
        uint8_t unset = bits >> 8 * i;
        codes[i] = unset == 0xff || (unset && origin.is_computed) ? code : BYTE_SET;
    }
    return true;
}

static Lanes storing_unset(Tainter *self, const Warp *warp, Lanes lanes) {
    Lanes unset = 0;
    for (uint32_t i = 1; taint_warp(self, warp)->tainted && i < warp->now.op->in_count; i++)
        unset |= taint_lanes(self, warp->now.frame, warp->now.op->in[i]);
    return unset & lanes;
}

static void store_unset_lanes(Tainter *self, Warp *warp, const Access *access, UnsetState *state,
                              uint8_t *codes) {
    const Op *op = warp->now.op;
    FOR_EACH_LANE (lane, storing_unset(self, warp, access->pattern->lanes)) {
        for (uint32_t i = 0; i < op->element_count; i++) {
            uint8_t stored[8];
            if (!store(self, warp, lane, op->in[1 + i], access->region->allocation, stored))
                continue;
            int64_t offset =
                access->offset + access->pattern->delta[lane] + (int64_t)i * op->element_size;
            if (access->region->array) {
                *shared_unset_bytes(self, warp, access->region) +=
                    count_unset(stored, op->element_size) -
                    count_unset(codes + offset, op->element_size);
            } else {
                codes = unset_codes(state, true);
                state->stored_unset = true;
            }
            /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): shared memory has codes */
            memcpy(codes + offset, stored, op->element_size);
        }
    }
}

/* An input that was never set: every lane loads one word, and all of them are unset alike. */
static bool load_all_unset(Tainter *self, Warp *warp, const Access *access, const uint8_t *codes) {
    const Op *op = warp->now.op;
    const Pattern *pattern = access->pattern;
    uint8_t code = codes[access->offset];
    if (op->kind != OP_LOAD || op->size != 4 || op->out_count != 1 || code == BYTE_SET ||
        frame_width(warp->now.frame, op->out[0]) != 4)
        return false;
    uint32_t differs = 0;
    FOR_LANES (lane) /* an idle lane points where the first does */
        differs |=
            *(const uint32_t *)&codes[access->offset + pattern->delta[lane]] ^ 0x01010101U * code;
    if (differs)
        return false;
    TaintOrigin origin = taint_origin_for(self, warp, code, access->region, access->offset);
    taint_set_alike(self, warp, op->out[0], pattern->lanes, origin, pattern->delta);
    return true;
}

static void load_lanes(Tainter *self, Warp *warp, const Access *access, const uint8_t *codes) {
    if (load_all_unset(self, warp, access, codes))
        return;
    const Op *op = warp->now.op;
    FOR_EACH_LANE (lane, access->pattern->lanes) {
        for (uint32_t i = 0; i < op->out_count; i++) {
            int64_t offset =
                access->offset + access->pattern->delta[lane] + (int64_t)i * op->element_size;
            if (!count_unset(codes + offset, op->element_size))
                continue;
            if (op->kind == OP_ATOMIC && !ptx_has(op->ptx, MOD_EXCH)) {
                TaintOrigin origin =
                    taint_origin_for(self, warp, codes[offset], access->region, offset);
                taint_report(self, warp, lane, &origin, USE_ATOMIC);
                return;
            }
            load(self, warp, lane, op->out[i], codes + offset, op->element_size, access->region,
                 offset);
        }
    }
}

/* Whether any of the bytes that the lanes touch may be unset. */
VECTORISED static bool may_hold_unset(const uint8_t *first, const Pattern *pattern, uint32_t size) {
    uint8_t differs = 0;
    if (first[0] != BYTE_SET)
        return true;
    if (pattern->high - (int64_t)pattern->low < 8 * WARP_SIZE) {
        for (int32_t i = pattern->low; i < pattern->high + (int32_t)size; i++)
            differs |= first[i] ^ BYTE_SET;
        return differs;
    }
    if (size == 4) {
        uint32_t words = 0;
        FOR_LANES (lane) /* an idle lane points where the first does */
            words |= *(const uint32_t *)(first + pattern->delta[lane]) ^ FOUR_SET;
        return words;
    }
    FOR_EACH_LANE (lane, pattern->lanes)
        differs |= count_unset(first + pattern->delta[lane], size);
    return differs;
}

/* Returns how many of the bytes were unset. */
VECTORISED static uint32_t mark_set(uint8_t *first, const Pattern *pattern, uint32_t size) {
    uint32_t count = 0;
    if (pattern->shape == SHAPE_LINEAR) {
        for (size_t i = 0; i < (size_t)size * WARP_SIZE; i++) {
            count += first[i] != BYTE_SET;
            first[i] = BYTE_SET;
        }
        return count;
    }
    if (size == 4) { /* with no branch on what each word held, which the host cannot foresee */
        uint32_t old[WARP_SIZE];
        FOR_LANES (lane) {
            uint32_t *word = (uint32_t *)(first + pattern->delta[lane]);
            old[lane] = *word;
            *word = FOUR_SET;
        }
        for (size_t i = 0; i < sizeof old; i++)
            count += ((const uint8_t *)old)[i] != BYTE_SET;
        return count;
    }
    FOR_EACH_LANE (lane, pattern->lanes) {
        uint8_t *codes = first + pattern->delta[lane];
        uint32_t unset = count_unset(codes, size);
        if (unset)
            memset(codes, BYTE_SET, size);
        count += unset;
    }
    return count;
}

/* Where nobody counts them, words need not be read first. */
static void mark_words_set(uint8_t *first, const Pattern *pattern) {
    const int32_t *delta = pattern->delta;
    EACH_LANE_DO(lane, pattern->lanes, *(uint32_t *)(first + delta[lane]) = FOUR_SET);
}

void taint_access(Tainter *self, Warp *warp, const Access *access, UnsetState *state) {
    const Op *op = warp->now.op;
    const Region *region = access->region;
    uint8_t *codes = state ? unset_codes(state, false)
                           : taint_owner(self, region)->shared_codes + region->array->offset;
    bool loads_unset = codes && op->kind != OP_STORE &&
                       may_hold_unset(codes + access->offset, access->pattern, op->size);
    if (loads_unset)
        load_lanes(self, warp, access, codes);
    bool sets = op->kind == OP_ATOMIC ? loads_unset : codes && op->kind == OP_STORE;
    if (sets && state && op->size == 4 && access->pattern->shape != SHAPE_LINEAR) {
        mark_words_set(codes + access->offset, access->pattern);
    } else if (sets) {
        uint32_t newly_set = mark_set(codes + access->offset, access->pattern, op->size);
        if (!state)
            *shared_unset_bytes(self, warp, region) -= newly_set;
    }
    if (op->kind == OP_STORE && taint_warp(self, warp)->tainted)
        store_unset_lanes(self, warp, access, state, codes);
}

void taint_recode_copy(Tainter *self, Warp *warp, const AsyncCopy *copy, Lanes lanes, uint8_t from,
                       uint8_t to) {
    FOR_EACH_LANE (lane, lanes) {
        uint8_t *codes = taint_block(self, warp)->shared_codes + copy->region->array->offset +
                         copy->offsets[lane];
        uint32_t before = count_unset(codes, copy->size);
        for (size_t i = 0; i < copy->size; i++)
            codes[i] = codes[i] == from ? to : codes[i];
        *shared_unset_bytes(self, warp, copy->region) += count_unset(codes, copy->size) - before;
    }
}

void taint_stack_enter(Tainter *self, Warp *warp, const Frame *frame) {
    TaintWarp *own = taint_warp(self, warp);
    size_t size = warp->stack_rows * sizeof(StackRow);
    if (size > own->stack_capacity)
        own->stack_codes = must_grow(own->stack_codes, &own->stack_capacity, size, 1);
    StackRow *rows = (StackRow *)own->stack_codes + frame->stack_begin / 4;
    for (size_t row = 0; row < frame->routine->stack_bytes / 4; row++)
        FOR_LANES (lane)
            rows[row][lane] &= (frame->lanes >> lane & 1) - 1;
}

/* Whole words at one offset, all of them set: by far the commonest access to the stack. */
static bool stack_access_is_plain(Tainter *self, Warp *warp, const StackAccess *access) {
    bool is_store = warp->now.op->kind == OP_STORE;
    if (!access->is_uniform || access->size < 4 ||
        (is_store && storing_unset(self, warp, access->lanes)))
        return false;
    StackRow *rows = (StackRow *)taint_warp(self, warp)->stack_codes + access->offsets[0] / 4;
    uint32_t unset = 0;
    for (size_t row = 0; row < access->size / 4; row++) {
        FOR_LANES (lane) {
            uint32_t differs = (rows[row][lane] ^ FOUR_SET) & -(access->lanes >> lane & 1);
            rows[row][lane] ^= is_store ? differs : 0;
            unset |= differs;
        }
    }
    return is_store || !unset;
}

void taint_stack_access(void *context, Warp *warp, const StackAccess *access) {
    Tainter *self = context;
    const Op *op = warp->now.op;
    uint8_t *stack = taint_warp(self, warp)->stack_codes;
    if (op->kind == OP_ATOMIC || stack_access_is_plain(self, warp, access))
        return;
    FOR_EACH_LANE (lane, access->lanes) {
        for (uint32_t element = 0; element < op->element_count; element++) {
            uint32_t offset = access->offsets[lane] + element * op->element_size;
            uint8_t codes[8];
            if (op->kind == OP_STORE)
                store(self, warp, lane, op->in[1 + element], NULL, codes);
            for (uint32_t i = 0; i < op->element_size; i++) {
                uint8_t *code = &stack[stack_index(offset + i, lane)];
                codes[i] = *code = op->kind == OP_STORE ? codes[i] : *code;
            }
            if (op->kind != OP_STORE) {
                load(self, warp, lane, op->out[element], codes, op->element_size,
                     &(Region){.space = SPACE_LOCAL}, 0);
            }
        }
    }
}

void taint_print(void *context, Warp *warp, unsigned lane, uint32_t stack_offset) {
    Tainter *self = context;
    uint8_t code = taint_warp(self, warp)->stack_codes[stack_index(stack_offset, lane)];
    if (code != BYTE_SET) {
        TaintOrigin origin = taint_origin_for(self, warp, code, &(Region){.space = SPACE_LOCAL}, 0);
        taint_report(self, warp, lane, &origin, USE_PRINTED);
    }
}

void taint_sample(Tainter *self, Warp *warp, Lanes lanes, const TextureTexels *texels) {
    const Op *op = warp->now.op;
    Allocation *allocation = texels->allocation;
    uint8_t *codes = unset_codes(unset_state(self->speculation->checks, allocation), false);
    Region region = {.size = allocation->size, .space = SPACE_GLOBAL, .allocation = allocation};
    FOR_EACH_LANE (lane, codes ? lanes : 0) {
        for (unsigned i = 0; i < texels->count[lane]; i++) {
            size_t offset = texels->offsets[lane][i];
            if (op->ptx->opcode == PTX_SUST) {
                memset(codes + offset, BYTE_SET, texels->size);
            } else if (count_unset(codes + offset, texels->size) == texels->size) {
                TaintOrigin origin =
                    taint_origin_for(self, warp, codes[offset], &region, (int64_t)offset);
                origin.size = texels->size;
                origin.is_computed |= texels->count[lane] > 1;
                for (uint32_t j = 0; j < op->out_count; j++)
                    taint_set(self, warp, warp->now.frame, op->out[j], lane, UINT64_MAX, origin);
            }
        }
    }
}
