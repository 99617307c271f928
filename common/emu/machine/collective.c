/* Shuffles, votes, matches, warp reductions and __syncwarp. Each waits for the lanes that its mask
 * names, which may reach it at different times, or at different instructions of the same kind. */
#include "machine/internal.h"

#include <string.h>

typedef struct {
    uint32_t a[WARP_SIZE], a_high[WARP_SIZE];
    uint32_t b[WARP_SIZE], c[WARP_SIZE];
    uint32_t value[WARP_SIZE];
    Lanes predicate;
} Operands;

VECTORISED static void shuffle(const PtxInstruction *ptx, Meeting *restrict meeting,
                               Operands *restrict operands) {
    int32_t up = -(int32_t)ptx_has(ptx, MOD_UP);
    int32_t down = -(int32_t)ptx_has(ptx, MOD_DOWN);
    int32_t across = -(int32_t)ptx_has(ptx, MOD_BFLY);
    int32_t indexed = ~(up | down | across);
    Lanes in_range = 0;
    FOR_LANES (lane) {
        int32_t self = (int32_t)lane;
        int32_t step = (int32_t)(operands->b[lane] & 31);
        int32_t segment = (int32_t)(operands->c[lane] >> 8 & 31);
        int32_t last = (self & segment) | ((int32_t)(operands->c[lane] & 31) & ~segment);
        int32_t source = (up & (self - step)) | (down & (self + step)) | (across & (self ^ step)) |
                         (indexed & ((self & segment) | (step & ~segment)));
        int32_t room = (up & (source - last)) | (~up & (last - source));
        meeting->sources[lane] = room >= 0 ? source : self;
        in_range |= (Lanes)(room >= 0) << lane;
    }
    operands->predicate = in_range;
    /* A lane that is not taking part has given 0. */
    FOR_LANES (lane)
        operands->value[lane] = operands->a[meeting->sources[lane]];
}

/* Lanes that are not taking part have given 0, and take no result. */
VECTORISED static void vote(const PtxInstruction *ptx, const Meeting *restrict meeting,
                            Operands *restrict operands) {
    Lanes ballot = 0;
    FOR_LANES (lane)
        ballot |= operands->a[lane] << lane;
    uint32_t wants_ballot = -(uint32_t)ptx_has(ptx, MOD_BALLOT);
    uint32_t if_all = !wants_ballot;
    uint32_t if_some = !wants_ballot && ptx_has(ptx, MOD_ANY);
    uint32_t if_none = !wants_ballot && !ptx_has(ptx, MOD_ALL) && !if_some;
    FOR_LANES (lane) {
        Lanes yes = ballot & meeting->members[lane];
        uint32_t value = (yes & wants_ballot) | (if_all & (yes == meeting->members[lane])) |
                         (if_some & (yes != 0)) | (if_none & (yes == 0));
        operands->value[lane] = value & -(meeting->lanes >> lane & 1);
    }
}

VECTORISED static void match(const PtxInstruction *ptx, const Meeting *meeting,
                             Operands *operands) {
    FOR_EACH_LANE (lane, meeting->lanes) {
        Lanes same = 0;
        FOR_LANES (other) {
            same |= (Lanes)((operands->a[other] == operands->a[lane]) &
                            (operands->a_high[other] == operands->a_high[lane]))
                    << other;
        }
        same &= meeting->members[lane];
        bool all = same == meeting->members[lane];
        operands->value[lane] = all || ptx_has(ptx, MOD_ANY) ? same : 0;
        operands->predicate |= (Lanes)all << lane;
    }
}

static uint32_t combine(const PtxInstruction *ptx, uint32_t a, uint32_t b) {
    bool is_less = ptx->types[0] == TYPE_S32 ? (int32_t)a < (int32_t)b : a < b;
    if (ptx_has(ptx, MOD_MIN) || ptx_has(ptx, MOD_MAX))
        return is_less == ptx_has(ptx, MOD_MIN) ? a : b;
    return ptx_has(ptx, MOD_ADD)   ? a + b
           : ptx_has(ptx, MOD_AND) ? a & b
           : ptx_has(ptx, MOD_OR)  ? a | b
                                   : a ^ b;
}

static void reduce(const PtxInstruction *ptx, const Meeting *meeting, Operands *operands) {
    for (Lanes rest = meeting->lanes; rest;) {
        unsigned first = __builtin_ctz(rest);
        Lanes members = meeting->members[first];
        uint32_t total = operands->a[first];
        FOR_EACH_LANE (lane, members & ~(1U << first))
            total = combine(ptx, total, operands->a[lane]);
        FOR_EACH_LANE (lane, members)
            operands->value[lane] = total;
        rest &= ~members;
    }
}

static void elect(const Meeting *meeting, Operands *operands) {
    FOR_EACH_LANE (lane, meeting->lanes) {
        operands->value[lane] = __builtin_ctz(meeting->members[lane]);
        operands->predicate |= 1U << operands->value[lane];
    }
}

VECTORISED static void gather(const Path *part, Operands *operands) {
    const Op *op = part->op;
    if (op->in_count > 1 && frame_width(part->frame, op->in[1]) == 4) {
        lanes_copy(operands->a, frame_register(part->frame, op->in[1]), 4, part->lanes);
    } else if (op->in_count > 1 && frame_width(part->frame, op->in[1]) == 0) {
        Lanes holds = *(const Lanes *)frame_register(part->frame, op->in[1]) & part->lanes;
        FOR_LANES (lane)
            operands->a[lane] |= holds >> lane & 1;
    } else if (op->in_count > 1) {
        FOR_EACH_LANE (lane, part->lanes) {
            uint64_t value = frame_read(part->frame, op->in[1], lane);
            operands->a[lane] = value;
            operands->a_high[lane] = value >> 32;
        }
    }
    if (op->in_count > 3) {
        lanes_copy(operands->b, frame_register(part->frame, op->in[2]), 4, part->lanes);
        lanes_copy(operands->c, frame_register(part->frame, op->in[3]), 4, part->lanes);
    }
}

static void scatter(const Path *part, Operands *operands) {
    const Op *op = part->op;
    for (uint32_t i = 0; i < op->out_count; i++) {
        unsigned width = frame_width(part->frame, op->out[i]);
        if (!width && i == 0)
            FOR_EACH_LANE (lane, part->lanes)
                operands->predicate |= operands->value[lane] << lane;
        lanes_copy(frame_register(part->frame, op->out[i]),
                   width ? operands->value : &operands->predicate, width, part->lanes);
    }
}

/* The intrinsics pass 32 - width as a mask of lanes. Inline PTX may give any mask that it likes. */
static void check_width(Warp *warp, const Meeting *meeting, const Operands *operands) {
    unsigned lane = __builtin_ctz(meeting->lanes);
    uint32_t width = WARP_SIZE - ((int32_t)operands->c[lane] >> 8);
    if (width - 1 < WARP_SIZE && !(width & (width - 1)))
        return;
    const Module *module = warp->worker->run->kernel->module;
    uint32_t file = module->ptx->locations.items[warp->now.op->ptx->location].file;
    if (file < module->ptx->files.count && strstr(module->ptx->files.items[file], "_intrinsics."))
        warp_problem(warp, (Problem){PROBLEM_SHUFFLE_WIDTH, .lane = lane, .size = width});
}

static void exchange(Warp *warp, Meeting *meeting) {
    const PtxInstruction *ptx = meeting->parts[0].op->ptx;
    if (meeting->parts[0].op->matrix) {
        warp->now = meeting->parts[0];
        matrix_execute(warp, meeting);
        return;
    }
    Operands operands = {0};
    for (uint32_t i = 0; i < meeting->part_count; i++)
        gather(&meeting->parts[i], &operands);
    if (ptx->opcode == PTX_SHFL)
        shuffle(ptx, meeting, &operands);
    else if (ptx->opcode == PTX_VOTE)
        vote(ptx, meeting, &operands);
    else if (ptx->opcode == PTX_MATCH)
        match(ptx, meeting, &operands);
    else if (ptx->opcode == PTX_REDUX)
        reduce(ptx, meeting, &operands);
    else if (ptx->opcode == PTX_ELECT)
        elect(meeting, &operands);
    warp->now = meeting->parts[0];
    if (ptx->opcode == PTX_SHFL)
        check_width(warp, meeting, &operands);
    NOTIFY(warp->worker, met, warp, meeting);
    for (uint32_t i = 0; i < meeting->part_count; i++)
        scatter(&meeting->parts[i], &operands);
}

/* With one path, every lane gets the same answer. */
INLINE void ballot_at_once(Warp *warp, const Op *op, const Meeting *meeting) {
    char *registers = warp->now.frame->registers;
    Eight yes =
        (Eight){0} + (*(const Lanes *)(registers + op->operands.source[1]) & meeting->lanes);
    const Eight answer[EIGHTS] = {yes, yes, yes, yes};
    NOTIFY(warp->worker, met, warp, meeting);
    lanes_blend(registers + op->operands.result[0], answer, 4, meeting->lanes);
}

/* The usual case: the mask names exactly the lanes that are here. */
VECTORISED static bool meet_at_once(Warp *warp, const Op *op) {
    Lanes lanes = warp->now.lanes;
    const Eight *masks = (const Eight *)(warp->now.frame->registers + op->operands.source[0]);
    Meeting meeting;
    Eight differs = {0};
    for (unsigned i = 0; i < EIGHTS; i++) {
        Eight wrong = (masks[i] & warp->alive) ^ lanes;
        differs |= wrong & EIGHT_MASK(lanes, i);
        ((Eight *)meeting.members)[i] = (Eight){0} + lanes;
    }
    if (ANY_BIT(differs))
        return false;
    meeting.lanes = lanes;
    meeting.part_count = 1;
    meeting.parts[0] = (Path){op, warp->now.frame, lanes, warp->now.state};
    if (op->is_ballot)
        ballot_at_once(warp, op, &meeting);
    else if (op->is_syncwarp)
        NOTIFY(warp->worker, met, warp, &meeting);
    else
        exchange(warp, &meeting);
    return true;
}

bool collective_at_once(Warp *warp) {
    return meet_at_once(warp, warp->now.op);
}

static bool waits_like(const Path *path, const Path *model) {
    return path->state == PATH_AT_COLLECTIVE &&
           (path->op == model->op ||
            (!model->op->matrix && strcmp(path->op->ptx->text, model->op->ptx->text) == 0));
}

/* Of the lanes waiting like `model`, finds those whose partners are all there with the same mask.
 */
static void find_ready(Warp *warp, const Path *model, bool force, Meeting *meeting) {
    Lanes waiting = 0;
    Lanes *members = meeting->members;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (waits_like(path, model)) {
            waiting |= path->lanes;
            lanes_copy(members, frame_register(path->frame, path->op->in[0]), 4, path->lanes);
        }
    }
    while (waiting) {
        unsigned first = __builtin_ctz(waiting);
        Lanes mask = members[first];
        Lanes group = 0;
        FOR_EACH_LANE (lane, waiting)
            group |= (Lanes) !((members[lane] ^ mask) & warp->alive) << lane;
        waiting &= ~group;
        Lanes strays = group & ~mask;
        if (!strays && group != (mask & warp->alive) && !force)
            continue;
        if (group != (mask & warp->alive) && !model->op->matrix) {
            warp->now = *model;
            warp_problem(warp, (Problem){strays ? PROBLEM_NOT_IN_MASK : PROBLEM_MASK_UNMET,
                                         .lane = strays ? (unsigned)__builtin_ctz(strays) : first,
                                         .mask = mask, .absent = mask & warp->alive & ~group});
        }
        meeting->lanes |= group;
        FOR_EACH_LANE (lane, group)
            members[lane] = group;
    }
}

/* Completes one waiting operation, if any can be. With `force`, its lanes stop waiting for those
 * that will never come. */
bool collective_resume(Warp *warp, bool force) {
    for (uint32_t i = 0; i < warp->path_count; i++) {
        if (warp->paths[i].state != PATH_AT_COLLECTIVE)
            continue;
        Path model = warp->paths[i];
        Meeting meeting = {0};
        find_ready(warp, &model, force, &meeting);
        if (!meeting.lanes)
            continue;
        for (uint32_t j = warp->path_count; j-- > 0;) {
            Path part = warp->paths[j];
            part.lanes &= meeting.lanes;
            if (part.lanes) {
                meeting.parts[meeting.part_count++] = part;
                warp->paths[j].lanes &= ~part.lanes;
            }
            if (!warp->paths[j].lanes)
                warp->paths[j] = warp->paths[--warp->path_count];
        }
        exchange(warp, &meeting);
        for (uint32_t j = 0; j < meeting.part_count; j++)
            warp_add_path(warp, path_after(&meeting.parts[j], meeting.parts[j].lanes));
        return true;
    }
    return false;
}
