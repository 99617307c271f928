// One cooperative launch runs every level, with a barrier of the whole grid between two of them.
#include <cooperative_groups.h>

#include "cuda_check.h"
#include "private_queue.cuh"

// Three sizes take turns: one is read, one is added to, and one is cleared for the level after.
constexpr int SIZES = 3;

__global__ void search(const int *first_edge, const int *neighbour, int *level, int *scratch,
                       int vertices, int source) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int *sizes = scratch + 2 * vertices;
    if (grid.thread_rank() == 0) {
        level[source] = 0;
        scratch[0] = source;
        sizes[0] = 1;
        sizes[1] = 0;
    }
    for (int depth = 0;; depth++) {
        grid.sync(); // The frontier must be whole.
        int size = sizes[depth % SIZES];
        if (size == 0)
            return;
        if (grid.thread_rank() == 0)
            sizes[(depth + 2) % SIZES] = 0;
        int *frontier = scratch + depth % 2 * vertices,
            *next = scratch + (depth + 1) % 2 * vertices;
        for (int start = blockIdx.x * THREADS; start < size; start += gridDim.x * THREADS)
            expand_with_block(first_edge, neighbour, level, frontier, start + threadIdx.x, size,
                              next, &sizes[(depth + 1) % SIZES], depth);
    }
}

void bfs(const int *first_edge, const int *neighbour, int *level, int *scratch, int vertices,
         int edges, int source) {
    // All its blocks must run at once. More of them hide more latency, but slow the barrier.
    int device, multiprocessors;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaMemsetAsync(level, 0xff, vertices * sizeof *level)); // Each int becomes -1.
    void *arguments[] = {&first_edge, &neighbour, &level, &scratch, &vertices, &source};
    CUDA_CHECK(cudaLaunchCooperativeKernel(search, 2 * multiprocessors, THREADS, arguments));
}
