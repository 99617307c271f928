/* A stored NaN is put down to the last one that its thread made, or else its block. */
#include "checks/nans.h"

#include <math.h>
#include <string.h>

#include "checks/messages/describe.h"

/* What a GPU's arithmetic gives, in single precision and as the high word in double. */
#define NAN_OF_FLOAT 0x7fffffffU
#define NAN_OF_DOUBLE 0xfff80000U

typedef struct {
    const Op *op; /* NULL if none has been made */
    uint32_t site, thread;
    double operands[2];
} Making;

/* The operation whose result the next step will show, and its lanes with no NaN going in. */
typedef struct {
    const Op *op;
    Lanes lanes;
    double operands[WARP_SIZE][2];
} Pending;

typedef struct {
    Making latest, by_thread[MAX_WARPS * WARP_SIZE];
} NanBlock;

typedef struct {
    Speculation *speculation;
    Pending pending;
    VECTOR(NanBlock) blocks;
    bool is_done;
} Nans;

static const Events events;

INLINE bool holds_nan(const uint32_t *words, size_t count) {
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++)
        found |= (words[i] == NAN_OF_FLOAT) | (words[i] == NAN_OF_DOUBLE);
    return found;
}

VECTORISED static bool range_holds_nan(const uint8_t *bytes, ByteRange range) {
    size_t begin = range.begin + (-(uintptr_t)(bytes + range.begin) & 3);
    return begin < range.end &&
           holds_nan((const uint32_t *)(bytes + begin), (range.end - begin) / 4);
}

/* Many ranges that lie close together are first looked at as one. */
static bool wrote_nan(const Footprint *footprint) {
    enum { BYTES_A_RANGE = 256 };
    const uint8_t *bytes = footprint->allocation->bytes;
    const ByteRange *ranges = footprint->written.ranges.items;
    size_t count = footprint->written.ranges.count;
    if (!bytes || !count)
        return false;
    ByteRange span = {ranges[0].begin, ranges[count - 1].end};
    if (span.end - span.begin < count * BYTES_A_RANGE && !range_holds_nan(bytes, span))
        return false;
    for (size_t i = 0; i < count; i++)
        if (range_holds_nan(bytes, ranges[i]))
            return true;
    return false;
}

bool nans_were_written(const LaunchResult *result) {
    VECTOR_EACH (footprint, result->footprints)
        if (wrote_nan(footprint))
            return true;
    return false;
}

static double real_in(const Frame *frame, Register number, unsigned lane) {
    uint64_t bits = frame_read(frame, number, lane);
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){bits}, sizeof narrow);
    return frame_width(frame, number) == 8 ? wide : narrow;
}

static bool computes_real(const Op *op) {
    PtxOpcode opcode = op->ptx->opcode;
    return op->kind == OP_ALU && op->out_count == 1 && op->ptx->types[0] >= TYPE_F32 &&
           opcode != PTX_SETP && opcode != PTX_TESTP && opcode != PTX_MOV && opcode != PTX_SELP &&
           opcode != PTX_CVT;
}

static void note_results(Nans *self, const Warp *warp) {
    const Op *op = self->pending.op;
    NanBlock *block = &self->blocks.items[warp->block->slot];
    FOR_EACH_LANE (lane, self->pending.lanes) {
        if (isnan(real_in(warp->now.frame, op->out[0], lane))) {
            const double *operands = self->pending.operands[lane];
            block->latest = (Making){op,
                                     op->site ? op->site : warp->now.frame->site,
                                     thread_of(warp, lane),
                                     {operands[0], operands[1]}};
            block->by_thread[thread_of(warp, lane)] = block->latest;
        }
    }
    self->pending.lanes = 0;
}

/* Arithmetic never ends a basic block, so the step after it is of the same path. */
static void step(void *context, Warp *warp, Lanes active) {
    Nans *self = context;
    const Op *op = warp->now.op;
    note_results(self, warp);
    if (self->is_done)
        warp_watch(warp, &events, false);
    if (self->is_done || !computes_real(op))
        return;
    self->pending.op = op;
    FOR_EACH_LANE (lane, active) {
        bool inherits = false;
        for (uint32_t i = 0; i < op->in_count; i++) {
            double value = real_in(warp->now.frame, op->in[i], lane);
            inherits |= isnan(value);
            if (i < 2)
                self->pending.operands[lane][i] = value;
        }
        self->pending.lanes |= (Lanes)!inherits << lane;
    }
}

static Words describe_making(const Making *making) {
    double a = making->operands[0], b = making->operands[1];
    switch (making->op->ptx->opcode) {
    case PTX_DIV:
        return words("it divides %g by %g", a, b);
    case PTX_SQRT:
    case PTX_RSQRT:
        return words("it takes the root of %g", a);
    case PTX_ADD:
        return words("it adds %g and %g", a, b);
    case PTX_SUB:
        return words("it takes %g from %g", b, a);
    case PTX_MUL:
        return words("it multiplies %g by %g", a, b);
    default:
        return words("its arithmetic has no answer");
    }
}

static void report(Nans *self, Warp *warp, unsigned lane, const Making *making, Words element) {
    const Run *run = warp->worker->run;
    Site site = site_at(warp, making->site);
    Finding *finding = tentative_open(self->speculation, FINDING_NAN, true, site, site_now(warp));
    self->is_done = true;
    if (!finding)
        return;
    finding->witness = witness_of(warp, warp->now.op, lane);
    finding->message = must_format("this line makes a NaN");
    finding->detail = must_format(
        "In %s of %s, %s. A NaN is then stored in %s on %s.",
        describe_thread(run, making->thread).text, describe_block(run, warp->block->number).text,
        describe_making(making).text, element.text, describe_line(site_now(warp), site).text);
    finding->advice = "A NaN comes from 0 / 0, 0 times infinity, infinity minus infinity, or the "
                      "root or logarithm of a negative number, and spreads to all that uses it.";
}

static void accessed(void *context, Warp *warp, const Access *access) {
    Nans *self = context;
    const Op *op = warp->now.op;
    const NanBlock *block = &self->blocks.items[warp->block->slot];
    bool writes = op->kind == OP_STORE || op->kind == OP_ATOMIC;
    if (!writes || !access->region->allocation || op->element_size < 4 || !block->latest.op)
        return;
    FOR_EACH_LANE (lane, access->pattern->lanes) {
        for (uint32_t i = 0; i < op->element_count && !self->is_done; i++) {
            const Making *own = &block->by_thread[thread_of(warp, lane)];
            uint32_t top =
                frame_read(warp->now.frame, op->in[1 + i], lane) >> 8 * (op->element_size - 4);
            if (top == (op->element_size == 4 ? NAN_OF_FLOAT : NAN_OF_DOUBLE)) {
                report(self, warp, lane, own->op ? own : &block->latest,
                       describe_element(warp->worker->run, access->region,
                                        access->offset + access->pattern->delta[lane], op->size));
            }
        }
    }
}

static void block_started(void *context, Block *block) {
    Nans *self = context;
    VECTOR_RESERVE(self->blocks, block->slot + 1);
    if (self->blocks.items[block->slot].latest.op && !self->is_done)
        memset(&self->blocks.items[block->slot], 0, sizeof(NanBlock));
}

static void run_ended(void *context, const Run *run, bool stands) {
    (void)run, (void)stands;
    VECTOR_FREE(((Nans *)context)->blocks);
    free(context);
}

static const Events events = {.watches_always = true,
                              .run_ended = run_ended,
                              .block_started = block_started,
                              .step = step,
                              .accessed = accessed};

Listener nans_listener(Speculation *speculation) {
    Nans *self = NEW(Nans, 1);
    self->speculation = speculation;
    return (Listener){&events, self};
}
