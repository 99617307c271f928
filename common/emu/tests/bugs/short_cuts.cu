// Races just where the checks save work: each must still be found, and each twin be silent.
#include "variants.h"

enum { THREADS = 256, BLOCKS = 64, ENTRIES = 64 };

__global__ void add_in_place(int *values, int step) {
    values[blockIdx.x * step + threadIdx.x] += blockIdx.x + 1; // BUG race updates_overlap
}

VARIANT(updates_overlap) {
    add_in_place<<<BLOCKS, THREADS>>>(device_zeros<int>(BLOCKS * THREADS), THREADS - faulty);
}

__global__ void add_and_look(int *values, int *out, int distance) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = values[(i + distance) % (BLOCKS * THREADS)]; // BUG race neighbour_is_updated
    values[i] += i + 1;                                   // BUG race neighbour_is_updated
}

VARIANT(neighbour_is_updated) {
    add_and_look<<<BLOCKS, THREADS>>>(device_zeros<int>(BLOCKS * THREADS),
                                      device_zeros<int>(BLOCKS * THREADS), faulty ? THREADS : 0);
}

static __device__ unsigned scattered(unsigned i) {
    return (i * i * 2654435761u + i * 40503u) >> 16;
}

// By the last block, every entry has been read many times.
__global__ void look_up(int *table, int *out, int writer) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = table[scattered(i) % ENTRIES]; // BUG race table_changes
    if (i == writer)
        table[7] = 1; // BUG race table_changes
}

VARIANT(table_changes) {
    look_up<<<BLOCKS, THREADS>>>(device_zeros<int>(ENTRIES), device_zeros<int>(BLOCKS * THREADS),
                                 faulty ? (BLOCKS - 1) * THREADS : -1);
}

// Nobody waits, but each thread learns from the exchange whose value is ready.
__global__ void hand_on(int *out, bool fences) {
    __shared__ int latest, values[THREADS + 1];
    if (threadIdx.x == 0)
        latest = values[THREADS] = THREADS;
    __syncthreads();
    values[threadIdx.x] = threadIdx.x; // BUG race ticket_with_no_fence
    if (fences)
        __threadfence_block();
    int before = atomicExch(&latest, threadIdx.x);
    __threadfence_block();
    out[threadIdx.x] = values[before]; // BUG race ticket_with_no_fence
}

VARIANT(ticket_with_no_fence) {
    hand_on<<<1, THREADS>>>(device_zeros<int>(THREADS), !faulty);
}

__global__ void count_by_warp(int *out, bool waits_to_count, bool waits_to_read) {
    __shared__ int bins[THREADS / 32][32];
    int *own = bins[threadIdx.x / 32], lane = threadIdx.x % 32;
    own[lane] = 0; // BUG race bins_not_yet_cleared
    if (waits_to_count)
        __syncwarp();
    for (int i = 0; i < 8; i++)
        atomicAdd(&own[scattered(8 * lane + i) % 32],
                  1); // BUG race bins_not_yet_cleared bins_not_yet_full
    if (waits_to_read)
        __syncwarp();
    out[threadIdx.x] = own[lane]; // BUG race bins_not_yet_full
}

VARIANT(bins_not_yet_cleared) {
    count_by_warp<<<1, THREADS>>>(device_zeros<int>(THREADS), !faulty, true);
}

VARIANT(bins_not_yet_full) {
    count_by_warp<<<1, THREADS>>>(device_zeros<int>(THREADS), true, !faulty);
}
