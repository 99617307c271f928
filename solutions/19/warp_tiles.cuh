// What the steps from 3 on share: swizzled tiles, and a warp's 64 x 64 patch of c.
#pragma once

#include "tensor_intrinsics.cuh"

constexpr int TILE_M = 128;
constexpr int DEPTH = 64;
constexpr int PATCH = 64;
constexpr int CHUNK = 8; // elements in 16 bytes
constexpr int ROW_CHUNKS = DEPTH / CHUNK;
constexpr int SLICES = DEPTH / 16;
static_assert(ROW_CHUNKS == 8, "the swizzle is for rows of 128 bytes");

constexpr int threads_for(int tile_n) {
    return TILE_M / PATCH * (tile_n / PATCH) * 32;
}

template <int TILE_N> struct Stage {
    uint4 a[TILE_M * ROW_CHUNKS];
    uint4 b[TILE_N * ROW_CHUNKS];
};

// A row covers all 32 banks. The same chunk of eight rows, which ldmatrix reads at once, would lie
// in the same four, so each row keeps its chunks in another order.
__device__ inline int swizzled(int row, int chunk) {
    return row * ROW_CHUNKS + (chunk ^ row % 8);
}

// Which row of the matrix a row of a tile holds. mma gives a lane columns 0, 1, 8 and 9 of 16. With
// the rows in this order those are four neighbours in c, and one store takes them all.
__device__ inline int interleaved(int row) {
    return row / 16 * 16 + row % 8 / 2 * 4 + row / 8 % 2 * 2 + row % 2;
}

// One thread's share in filling the tiles of one matrix, from left to right.
template <int ROWS, int THREADS> struct Fetcher {
    static constexpr int ROWS_AT_ONCE = THREADS / ROW_CHUNKS;
    static constexpr int COPIES = ROWS / ROWS_AT_ONCE;
    const nv_bfloat16 *next[COPIES];
    int k_left, place;

    // Rows past the end repeat the last one. Their sums are never stored.
    __device__ Fetcher(const nv_bfloat16 *matrix, int rows, int k, int top) {
        int row = threadIdx.x / ROW_CHUNKS;
        int chunk = threadIdx.x % ROW_CHUNKS;
        place = swizzled(row, chunk);
        k_left = top < rows ? k - chunk * CHUNK : 0;
#pragma unroll
        for (int i = 0; i < COPIES; i++) {
            int source = min(top + interleaved(row) + i * ROWS_AT_ONCE, rows - 1);
            next[i] = matrix + (size_t)source * k + chunk * CHUNK;
        }
    }

    // Starts one of SLICES equal parts of the next tile, which begins at column `start`.
    __device__ void fetch(uint4 *tile, int start, int slice) {
#pragma unroll
        for (int part = 0; part < COPIES / SLICES; part++) {
            int i = slice * (COPIES / SLICES) + part;
            copy_async(tile + place + i * ROWS_AT_ONCE * ROW_CHUNKS, next[i], start < k_left);
            next[i] += DEPTH;
        }
    }
};

// A warp's operands for 16 columns of a stage.
struct Operands {
    unsigned a[PATCH / 16][4];
    unsigned b[PATCH / 16][4];
};

struct Patch {
    float sums[PATCH / 16][PATCH / 8][4] = {};
    int lane = threadIdx.x % 32;
    int top = threadIdx.x / 32 % (TILE_M / PATCH) * PATCH;
    int left = threadIdx.x / 32 / (TILE_M / PATCH) * PATCH;

    // mma wants a's four tiles column by column, and b's row by row.
    template <int TILE_N>
    __device__ void load(Operands &operands, const Stage<TILE_N> &stage, int slice) const {
        int a_place = swizzled(top + lane % 16, 2 * slice + lane / 16);
        int b_place = swizzled(left + lane / 16 * 8 + lane % 8, 2 * slice + lane / 8 % 2);
#pragma unroll
        for (int i = 0; i < PATCH / 16; i++) {
            ldmatrix(operands.a[i], &stage.a[a_place + i * 16 * ROW_CHUNKS]);
            ldmatrix(operands.b[i], &stage.b[b_place + i * 16 * ROW_CHUNKS]);
        }
    }

    __device__ void add_product(const Operands &operands) {
#pragma unroll
        for (int y = 0; y < PATCH / 16; y++) {
#pragma unroll
            for (int i = 0; i < PATCH / 8; i++) {
                int x = y % 2 ? PATCH / 8 - 1 - i : i; // to and fro, so each turn reuses an operand
                const unsigned *b = &operands.b[x / 2][x % 2 * 2];
                mma(sums[y][x], operands.a[y], b[0], b[1]);
            }
        }
    }

    __device__ void store(float *c, int m, int n, int tile_top, int tile_left) const {
#pragma unroll
        for (int y = 0; y < PATCH / 8; y++) {
#pragma unroll
            for (int x = 0; x < PATCH / 16; x++) {
                int row = tile_top + top + y / 2 * 16 + interleaved(y % 2 * 8 + lane / 4);
                int col = tile_left + left + x * 16 + lane % 4 * 4;
                const float *first = &sums[y / 2][2 * x][y % 2 * 2];
                const float *second = &sums[y / 2][2 * x + 1][y % 2 * 2];
                float4 four = {first[0], first[1], second[0], second[1]};
                if (row < m && col < n) // .cs, for streaming, leaves L2 to a and b
                    __stcs((float4 *)&c[(size_t)row * n + col], four);
            }
        }
    }
};
