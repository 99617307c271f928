// Tensor cores.
#include "measure.h"

constexpr int UNROLL = 8;

// Two halves near 1. Zeros would draw less power than real data, and keep a higher clock.
static __device__ unsigned operand(unsigned seed) {
    return (scramble(seed) & 0x83ff83ffu) | 0x38003800u;
}

// 16 x 8 x 8 in half precision, which every tensor core since Turing has, or 16 x 8 x 16.
template <int chains> static __global__ void multiply_by_warp(int rounds, long long *cycles) {
    float c[chains][4] = {};
    unsigned a = operand(thread_number()), b = operand(a);
    long long start = clock64();
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < UNROLL * chains; i++) {
            float *d = c[i % chains];
#if __CUDA_ARCH__ >= 800
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},"
                         "{%4,%5,%5,%4}, {%5,%4}, {%0,%1,%2,%3};"
#else
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},"
                         "{%4,%5}, {%5}, {%0,%1,%2,%3};"
                         "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},"
                         "{%5,%4}, {%4}, {%0,%1,%2,%3};"
#endif
                         : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                         : "r"(a), "r"(b));
        }
    long long end = clock64();
    float sum = 0;
    for (float *d : c)
        sum += d[0] + d[1] + d[2] + d[3];
    if (gridDim.x == 1 || sum == 0.1f)
        *cycles = end - start + (sum == 0.1f);
}

#define FOUR_SUMS(i) "+f"(c[i]), "+f"(c[i + 1]), "+f"(c[i + 2]), "+f"(c[i + 3])

// 64 x 64 x 16 for each four warps. It does nothing unless it was compiled for sm_90a.
static __global__ void multiply_by_warpgroup(int rounds, long long *result) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ alignas(128) unsigned b[64 * 16 / 2];
    for (int i = threadIdx.x; i < 64 * 16 / 2; i += THREADS)
        b[i] = operand(i);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    // Tiles of 8 x 8 lie 128 bytes apart along k, and 256 along n.
    unsigned long long described =
        (__cvta_generic_to_shared(b) & 0x3ffff) / 16 | 128ull / 16 << 16 | 256ull / 16 << 32;
    unsigned a = operand(thread_number());
    float c[32] = {};
    for (int round = 0; round < rounds; round++) {
        asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
        for (int i = 0; i < UNROLL; i++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16"
                         " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,"
                         "%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31},"
                         " {%32,%32,%32,%32}, %33, 1, 1, 1, 0;"
                         : FOUR_SUMS(0), FOUR_SUMS(4), FOUR_SUMS(8), FOUR_SUMS(12), FOUR_SUMS(16),
                           FOUR_SUMS(20), FOUR_SUMS(24), FOUR_SUMS(28)
                         : "r"(a), "l"(described));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
    }
    asm volatile("" : FOUR_SUMS(0));
    if (thread_number() == 0)
        *result = 1 + (c[0] == 0.1f);
#endif
}

static void measure_warpgroups() {
    CUDA_CHECK(cudaMemset(bench.result, 0, sizeof *bench.result));
    double cycles = cycles_a_warp(64, [](int rounds) {
        multiply_by_warpgroup<<<bench.full_grid(), THREADS>>>(rounds, bench.result);
    });
    if (counted_cycles() > 0)
        figure("warpgroup_rate", UNROLL * 16 * 64 * 16 / cycles);
}

void measure_matrices() {
    constexpr int ROUNDS = 256, CHAINS = 4;
    section("Multiply-adds of 16 bits in a multiprocessor's cycle, and cycles until a result.");
    double cycles = cycles_a_warp(ROUNDS, [](int rounds) {
        multiply_by_warp<CHAINS><<<bench.full_grid(), THREADS>>>(rounds, bench.result);
    });
    figure("matrix_rate", CHAINS * UNROLL * 16 * 8 * 16 / cycles);
    measure_warpgroups();
    for (int warm = 0; warm < 2; warm++)
        multiply_by_warp<1><<<1, WARP>>>(ROUNDS, bench.result);
    figure("matrix_latency", counted_cycles() / (ROUNDS * UNROLL));
}
