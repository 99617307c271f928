// cuda::barrier, cuda::pipeline and cuda::memcpy_async: data used before the wait is an error.
// SLOW-G
#include <assert.h>
#include <cooperative_groups.h>
#include <new> // CUDA 12.0's <cuda/barrier> needs it, and does not include it.

#include <cuda/barrier>
#include <cuda/pipeline>

#include "variants.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

enum { THREADS = 96, ROUNDS = 5 };

typedef cuda::barrier<cuda::thread_scope_block> Barrier;

// The last warp leaves for good after the second round.
__global__ void pass_along(int *out, bool early) {
    __shared__ Barrier barrier;
    __shared__ int values[THREADS];
    int t = threadIdx.x, got = 0;
    if (t == 0)
        init(&barrier, THREADS);
    __syncthreads();
    for (int round = 0; round < ROUNDS; round++) {
        if (round == 2 && t >= 64)
            return barrier.arrive_and_drop();
        values[t] = round + t; // BUG race read_between_arrive_and_wait
        Barrier::arrival_token token = barrier.arrive();
        if (early && round == 1)
            got += values[(t + 32) % 64]; // BUG race read_between_arrive_and_wait
        barrier.wait(std::move(token));
        assert(values[(t + 32) % 64] == round + (t + 32) % 64);
        barrier.arrive_and_wait();
    }
    out[t] = got;
}

VARIANT(read_between_arrive_and_wait) {
    pass_along<<<1, THREADS>>>(device_zeros<int>(THREADS), faulty);
}

__global__ void count_up(int *values) {
    values[blockIdx.x * THREADS + threadIdx.x] = blockIdx.x * THREADS + threadIdx.x;
}

static int *counted_up() {
    int *values = device_zeros<int>(ROUNDS * THREADS);
    count_up<<<ROUNDS, THREADS>>>(values);
    return values;
}

__global__ void copy_with_barrier(const int *in, int *out, bool waits) {
    __shared__ Barrier barrier;
    __shared__ int tile[THREADS];
    int t = threadIdx.x;
    if (t == 0)
        init(&barrier, THREADS);
    __syncthreads();
    cuda::memcpy_async(&tile[t], &in[t], sizeof(int), barrier); // BUG race copy_not_awaited
    if (waits)
        barrier.arrive_and_wait();
    out[t] = ((volatile int *)tile)[t ^ 1]; // BUG race copy_not_awaited
    assert(!waits || out[t] == (t ^ 1));
}

VARIANT(copy_not_awaited) {
    copy_with_barrier<<<1, THREADS>>>(counted_up(), device_zeros<int>(THREADS), !faulty);
}

__global__ void two_stages(const int *in, int *out, bool releases_early) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int tiles[2][THREADS];
    cg::thread_block block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    int t = threadIdx.x, sum = 0;
    for (int used = 0, fetched = 0; used < ROUNDS; used++) {
        for (; fetched < ROUNDS && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], &in[fetched * THREADS], sizeof tiles[0],
                               pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        if (releases_early)
            pipeline.consumer_release();
        sum += tiles[used % 2][THREADS - 1 - t]; // BUG race stage_released_early
        if (!releases_early)
            pipeline.consumer_release();
    }
    out[t] = sum;
    assert(releases_early || sum == ROUNDS * (THREADS - 1 - t) + 10 * THREADS);
}

VARIANT(stage_released_early) {
    two_stages<<<1, THREADS>>>(counted_up(), device_zeros<int>(THREADS), faulty);
}

// Every thread reads the whole tile. With `in_place` it then changes its own element of another.
__global__ void sum_tiles(int *out, int last_wait, bool in_place) {
    __shared__ Barrier barrier;
    __shared__ int tile[THREADS], own[THREADS];
    int t = threadIdx.x, sum = 0;
    if (t == 0)
        init(&barrier, THREADS);
    own[t] = 0;
    __syncthreads();
    for (int round = 0; round < ROUNDS; round++) {
        tile[t] = round + t; // BUG race tile_refilled_early refilled_beside_an_update
        barrier.arrive_and_wait();
        for (int i = 0; i < THREADS; i++)
            sum += tile[i]; // BUG race tile_refilled_early refilled_beside_an_update
        if (in_place)
            own[t] += sum;
        if (round <= last_wait)
            barrier.arrive_and_wait();
    }
    out[t] = sum + own[t];
    assert(last_wait < ROUNDS || sum == ROUNDS * THREADS * (THREADS + ROUNDS - 2) / 2);
}

VARIANT(tile_refilled_early) {
    sum_tiles<<<1, THREADS>>>(device_zeros<int>(THREADS), faulty ? ROUNDS - 3 : ROUNDS, false);
}

VARIANT(refilled_beside_an_update) {
    sum_tiles<<<1, THREADS>>>(device_zeros<int>(THREADS), faulty ? ROUNDS - 3 : ROUNDS, true);
}
