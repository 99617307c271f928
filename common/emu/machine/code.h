/* A kernel as the machine runs it: each PTX function becomes a routine of operations on numbered
 * registers. Constants and special registers are registers too, so every operand is read one way.
 */
#ifndef MACHINE_CODE_H
#define MACHINE_CODE_H

#include "machine/alu.h"
#include "machine/kernel.h"

/* The top four bits of a generic address say where it points; 0 is global memory. */
enum { WINDOW_SHIFT = 60, WINDOW_SHARED = 2, WINDOW_PARAMETER = 3, WINDOW_LOCAL = 4 };
#define WINDOW(number) ((uint64_t)(number) << WINDOW_SHIFT)

/* Each shared array lies in the middle of a megabyte of its own, so an overrun finds no neighbour.
 * The low bits are its packed offset, which decides the banks. */
enum { SHARED_SHIFT = 20, SHARED_MIDDLE = 1 << 19 };

/* Above the array's number, a shared address may name another block of the cluster: 1 + its rank.
 */
enum { SHARED_BLOCK_SHIFT = 27 };
#define OWN_BLOCK UINT32_MAX

/* The unit in which the copy engine and the tensor cores reach shared memory. */
enum { CHUNK_BYTES = 16 };

/* A local address carries the bounds of its variable: begin, size, then a biased stack offset. */
enum { LOCAL_FIELD_BITS = 19, LOCAL_OFFSET_BITS = 22, LOCAL_BIAS = 1 << 21 };
enum { STACK_LIMIT = (1 << LOCAL_FIELD_BITS) - 1, CALL_DEPTH_LIMIT = 1024 };
enum { STACK_ALIGNMENT = 16, ALLOCA_BYTES = 8 << 10 };

typedef uint32_t Register;

/* Before a frame's registers come room for a result, and the lanes that are running. */
enum { SPARE_SLOT = 0, RUNNING_SLOT = 8 * WARP_SIZE, FIRST_SLOT = RUNNING_SLOT + sizeof(Lanes) };
enum { ALWAYS = 0 }; /* register 0 is a predicate that is true in every lane */

typedef struct {
    Slot slot;
    uint8_t width; /* bytes a lane: 4 or 8; 0 for a predicate */
    bool is_constant;
    bool is_input;     /* set when the routine is entered */
    bool is_temporary; /* lives inside one basic block, so idle lanes never need it */
    bool is_invariant; /* the same in every block, so set when the frame is made */
    uint64_t value;
} RegisterInfo;

typedef enum {
    OP_ALU,
    OP_LOAD,      /* in: address. out: elements */
    OP_STORE,     /* in: address, elements */
    OP_ATOMIC,    /* in: address, b, c. out: the old value */
    OP_USE,       /* in: address. Marks where a load that may be idle gets used; moves nothing */
    OP_LOAD_PART, /* in: address, byte count. A load whose other bytes are zero */
    OP_PARAMETER, /* out: `size` bytes of the kernel's arguments, from `offset` */
    OP_STACK_ADDRESS, /* out: the variable of `size` bytes at `offset` in this frame */
    OP_ALLOCA,        /* in: size, bytes taken of the room at `offset`. out: address, taken */
    OP_CLOCK,
    OP_ACTIVE_MASK,
    OP_TEXTURE, /* in: handle, `size` coordinates, then a level or the values to store */
    OP_FENCE,
    OP_ASYNC_COMMIT,
    OP_ASYNC_WAIT, /* for all but `size` groups */
    OP_BULK,       /* in: see BulkOperand */
    OP_SYNC,       /* `offset` is a SyncKind, and `size` its number, if any */
    OP_NOTHING,
    /* Each of the rest ends a basic block. */
    OP_JUMP,
    OP_BRANCH,
    OP_BARRIER,    /* in: number, thread count or 0, predicate. out: the reduction, if any */
    OP_COLLECTIVE, /* in: mask, a, b, c. out: value, predicate. Or see `matrix` */
    OP_CALL,       /* in: callee's address, argument words. out: result words */
    OP_RETURN,     /* in: result words */
    OP_EXIT,
    OP_TRAP,
    OP_UNSUPPORTED,
} OpKind;

typedef enum {
    SYNC_PROXY_FENCE,
    SYNC_BULK_COMMIT,
    SYNC_BULK_WAIT,
    SYNC_WARPGROUP_COMMIT,
    SYNC_WARPGROUP_WAIT,
    SYNC_CLUSTER_ARRIVE,
    SYNC_REGISTERS, /* setmaxnreg */
} SyncKind;

/* The last is a size in bytes, or the first of a tensor's coordinates. */
typedef enum { BULK_TO, BULK_FROM, BULK_BARRIER, BULK_BLOCKS, BULK_EXTENT } BulkOperand;

/* How a memory access takes part in communication between threads. */
typedef struct {
    bool is_strong : 1; /* atomic, volatile or relaxed: other strong accesses do not race with it */
    bool is_volatile : 1;
    bool releases : 1;
    bool block_scope : 1;
    bool is_async : 1; /* the store half of a cp.async */
    bool is_bulk : 1;  /* the copy engine makes it for `warp->bulk.lane`, whatever its lanes */
    bool is_mbarrier : 1;
} Ordering;

/* An unrolled loop over a tile makes many loads through one register. The first leads the series:
 * if it is found in order for all of them, the followers need no checks of their own. */
typedef struct {
    uint16_t followers;
    uint16_t counted;  /* those with the leader's counted_size; the others' is 0 */
    int32_t low, high; /* their offsets, from the leader's */
} Series;

struct Op;
struct Warp;
typedef void AccessHandler(struct Warp *warp, const struct Op *op, char *registers, Lanes lanes);

/* A routine as the inner loop takes it is a list of these. With no handler, it is any other
 * operation than plain arithmetic, with what that loop wants of it close at hand. */
typedef enum { ACTION_ACCESS, ACTION_FOLLOWER, ACTION_OTHER, ACTION_END } ActionKind;
typedef struct Action {
    AluHandler *handler;
    union {
        AluOperands operands;
        struct {
            const struct Op *op;
            const struct Action *successors[2];
            Slot guard_slot;
            Lanes guard_flip;
            ActionKind kind;
        };
    };
} Action;

typedef struct Op {
    /* What the inner loop reads comes first. */
    AluOperands operands; /* for an access: source[0] is the address, result[] the elements */
    Slot guard_slot;
    Lanes guard_flip; /* ALL_LANES for @!p */
    uint8_t kind;
    bool writes_temporaries; /* and nothing else */
    bool narrow_address;     /* 32 bits, so in shared memory */
    bool is_signed;
    uint8_t element_size, element_count;
    Ordering ordering;
    uint8_t used_elements; /* of a load: those that are certain to be used */

    bool is_follower;     /* in another load's Series */
    bool repeats_address; /* its register is as it was at every earlier access with its pattern */
    bool is_syncthreads;  /* an OP_BARRIER for the whole block, with number 0 and no result */
    bool is_syncwarp, is_ballot;
    bool is_invariant; /* it was run when the frame was made */

    uint32_t id; /* among all of the kernel's operations */
    uint32_t pattern;
    uint32_t size;
    uint32_t counted_size; /* of a shared access once neighbours are merged; 0 if absorbed */
    int64_t offset;
    uint32_t next, target;          /* successors, as indices into the routine */
    const struct Op *successors[2]; /* the same, once the routine is finished */
    uint32_t cost;                  /* PTX instructions in the basic block that this ends */
    uint32_t site;                  /* into kernel->sites; 0 outside the user's own code */

    /* If it starts a basic block: for part of a frame's lanes, and for all of them. */
    const Action *actions[2];

    Series series;
    AluHandler *handler;
    AccessHandler *access;         /* from OP_LOAD to OP_USE */
    AtomicHandler *atomic[2];      /* in shared memory, and in global */
    const PtxInstruction *ptx;     /* what it came from */
    const struct MatrixOp *matrix; /* of a tensor-core OP_COLLECTIVE: see matrix/matrix.h */
    uint32_t pairing;              /* from 1: shared by a load and the OP_USEs of its values */
    bool is_helper;                /* added in translation, and not counted as an instruction */
    bool is_lone; /* a scalar store with no neighbour, so no part of a struct copy */
    uint8_t flops;
    PtxSpace space;
    uint32_t in_count, out_count;
    Register *in, *out; /* in[in_count] is the guard */
} Op;

typedef struct {
    Register target;
    PtxSpecial special;
} SpecialInput;

typedef VECTOR(Register) Registers;
typedef VECTOR(Op) Ops;

typedef struct {
    const PtxFunction *function;
    uint32_t index; /* in kernel->routines */
    Ops ops;
    Ops ops_unshared; /* the same, from before temporaries shared registers: for following values */
    VECTOR(RegisterInfo) registers;
    VECTOR(SpecialInput) specials;
    size_t invariant_specials; /* so many come first */
    Registers parameters;
    Registers unset; /* some path reads them before anything writes them */
    size_t frame_bytes;
    uint32_t stack_bytes;
    uint32_t depot_offset; /* on its stack, of the one array in which nvcc keeps local variables */
} Routine;

typedef struct {
    const char *name;
    uint32_t offset, size; /* in the block's packed shared memory */
    bool is_dynamic;
    bool is_reserved; /* the scratch of cooperative groups: always first, and never unset */
} SharedArray;

struct Kernel {
    KernelInfo info;
    const Module *module;
    VECTOR(Routine *) routines; /* the kernel's own is first */
    Routine **routine_of;       /* by function index; NULL if it has no body */
    VECTOR(SharedArray) shared;
    VECTOR(Site) sites;
    uint64_t
        *address_of; /* by variable: an address, or an offset among arguments or on the stack */
    uint32_t argument_bytes;
    uint32_t op_count, pattern_count, pairing_count;
    bool is_asynchronous; /* it has bulk copies, wgmma or distributed shared memory */
    bool communicates;    /* blocks may wait for each other, or share the heap */
    bool order_matters;   /* its results depend on the order in which blocks run */
    bool names_grid;      /* it asks for the workspace of grid.sync(), and traps if there is none */
    bool irreversible;    /* it uses the heap or writes surfaces, which cannot be rolled back */
};

AccessHandler *access_choose(const Op *op);

static inline bool op_ends_block(const Op *op) {
    return op->kind >= OP_JUMP;
}

static inline Register op_guard(const Op *op) {
    return op->in[op->in_count];
}

static inline bool op_is_unguarded(const Op *op) {
    return op_guard(op) == ALWAYS && !op->guard_flip;
}

/* Writes an operation's successors within its routine, and returns how many there are. */
static inline unsigned op_successors(const Op *op, uint32_t successors[2]) {
    successors[0] = op->next;
    successors[1] = op->target;
    return op->kind == OP_BRANCH ? 2 : op->kind < OP_RETURN;
}

static inline uint64_t stack_rounded(uint64_t size) {
    return (size + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT * STACK_ALIGNMENT;
}

/* What a call runs; NULL if it goes through a pointer, or to a function with no body. */
static inline const Routine *op_callee(const Kernel *kernel, const Routine *caller,
                                       const Op *call) {
    const RegisterInfo *address = &caller->registers.items[call->in[0]];
    uint64_t function = function_index(address->value);
    bool is_direct = address->is_constant && function < kernel->module->ptx->functions.count;
    return is_direct ? kernel->routine_of[function] : NULL;
}

static inline uint32_t shared_address(uint32_t array, uint32_t offset) {
    return ((array + 1) << SHARED_SHIFT) + SHARED_MIDDLE + offset;
}

static inline uint32_t shared_block(uint32_t address) {
    return (address >> SHARED_BLOCK_SHIFT) - 1;
}

static inline uint32_t shared_in_block(uint32_t address, uint32_t rank) {
    return address % (1U << SHARED_BLOCK_SHIFT) | (rank + 1) << SHARED_BLOCK_SHIFT;
}

/* An OP_BULK is followed by a load and a store for each size from 1 to 16 bytes, and then by the
 * atomic that tells its mbarrier. */
enum { BULK_SIZES = 5 };
static inline const Op *bulk_load(const Op *bulk, size_t size_bits) {
    return bulk + 1 + 2 * size_bits;
}

#endif
