// Two things that make the checks work harder, each as CPU time over that of its plain twin.
#include <new> // CUDA 12.0's <cuda/barrier> needs it, and does not include it.

#include <cuda/barrier>

#include "ordinary.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

enum { TILE = 256, ROUNDS = 500, SIDE = 256 };

template <bool BY_BARRIER> __global__ void sum_tiles(const int *in, int *out) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int tile[TILE];
    int t = threadIdx.x, sum = 0;
    if (BY_BARRIER && t == 0)
        init(&barrier, TILE);
    __syncthreads();
    for (int round = 0; round < ROUNDS; round++) {
        if (BY_BARRIER) {
            cuda::memcpy_async(&tile[t], &in[t], cuda::aligned_size_t<4>(4), barrier);
            barrier.arrive_and_wait();
        } else {
            tile[t] = in[t];
            __syncthreads();
        }
        for (int i = 0; i < TILE; i++)
            sum += tile[i];
        __syncthreads();
    }
    out[t] = sum;
}

template <bool BY_BARRIER> double time_tiles() {
    Mirrored<int> in(TILE, 100), out(TILE);
    return cpu_seconds([&] { sum_tiles<BY_BARRIER><<<1, TILE>>>(in.device, out.device); });
}

__global__ void square(const float *a, float *c) {
    int row = THREAD / SIDE, col = THREAD % SIDE;
    float sum = 0;
    for (int k = 0; k < SIDE; k++)
        sum += a[row * SIDE + k] * a[k * SIDE + col];
    c[THREAD] = sum;
}

template <bool IS_UNSET> double time_square() {
    Mirrored<float> set(SIDE * SIDE, 8), c(SIDE * SIDE);
    float *unset;
    cudaMalloc(&unset, SIDE * SIDE * sizeof(float));
    const float *a = IS_UNSET ? unset : set.device;
    double seconds = cpu_seconds([&] { square<<<COVER(SIDE * SIDE)>>>(a, c.device); });
    cudaFree(unset);
    if (!set.agrees()) // With some output, a result that never leaves the device is no error.
        exit(1);
    return seconds;
}

static void print_ratio(const char *name, double (*hard)(), double (*plain)()) {
    double least_hard = INFINITY, least_plain = INFINITY;
    for (int round = 0; round < 3; round++) {
        least_hard = fmin(least_hard, hard());
        least_plain = fmin(least_plain, plain());
    }
    printf("%-14s %4.1f (%.2f ms / %.2f ms)\n", name, least_hard / least_plain, least_hard * 1e3,
           least_plain * 1e3);
}

int main() {
    print_ratio("cuda::barrier", time_tiles<true>, time_tiles<false>);
    print_ratio("unset inputs", time_square<true>, time_square<false>);
}
