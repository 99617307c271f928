// Whole jobs, each as people write it first and as they improve it.
#include "recorded.h"

__constant__ float taps[81];

template <int RADIUS, bool CONSTANT>
__global__ void blur(const float *in, const float *filter, float *out, int n) {
    float sum = 0;
    for (int j = -RADIUS; j <= RADIUS; j++)
        for (int i = -RADIUS; i <= RADIUS; i++) {
            int x = THREAD + i, y = ROW + j, tap = (j + RADIUS) * (2 * RADIUS + 1) + i + RADIUS;
            if (x >= 0 && y >= 0 && x < n && y < n)
                sum += in[y * n + x] * (CONSTANT ? taps[tap] : filter[tap]);
        }
    out[ROW * n + THREAD] = sum;
}

__global__ void blur_tiled(const float *in, float *out, int n) {
    __shared__ float tile[22][22];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 22 * 22; i += 256) {
        int x = blockIdx.x * 16 + i % 22 - 3, y = blockIdx.y * 16 + i / 22 - 3;
        tile[i / 22][i % 22] = x >= 0 && y >= 0 && x < n && y < n ? in[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int tap = 0; tap < 49; tap++)
        sum += tile[threadIdx.y + tap / 7][threadIdx.x + tap % 7] * taps[tap];
    out[ROW * n + THREAD] = sum;
}

// Each thread makes EACH results of a filter with 31 taps.
template <int EACH, bool CONSTANT> __global__ void smooth(const float *in, float *out) {
    float sums[EACH] = {};
    for (int tap = 0; tap < 31; tap++)
        for (int i = 0; i < EACH; i++)
            sums[i] += in[THREAD * EACH + i + tap] * (CONSTANT ? taps[tap] : in[8 * M + tap]);
    for (int i = 0; i < EACH; i++)
        out[THREAD * EACH + i] = sums[i];
}

__global__ void smooth_tiled(const float *in, float *out) {
    __shared__ float tile[256 + 30];
    for (int i = threadIdx.x; i < 256 + 30; i += 256)
        tile[i] = in[blockIdx.x * 256 + i];
    __syncthreads();
    float sum = 0;
    for (int tap = 0; tap < 31; tap++)
        sum += tile[threadIdx.x + tap] * taps[tap];
    out[THREAD] = sum;
}

__global__ void heat(const float *in, float *out, int n, int depth) {
    int x = THREAD, y = ROW;
    for (int z = blockIdx.z * depth; z < (blockIdx.z + 1) * depth; z++) {
        int at = (z * n + y) * n + x;
        if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
            out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] +
                      in[at + n * n] - 6 * in[at];
    }
}

// Rows of 32 entries, each shared by LANES threads. `by_column` is the ELL layout.
template <int LANES>
__global__ void sparse(const float *in, const int *columns, float *out, int rows, bool by_column) {
    int row = THREAD / LANES;
    float sum = 0;
    for (int i = threadIdx.x % LANES; i < 32; i += LANES) {
        int at = by_column ? i * rows + row : row * 32 + i;
        sum += in[at] * in[(row + columns[at] % 2048) % rows];
    }
    sum = LANES == 1 ? sum : warp_sum(sum);
    if (threadIdx.x % LANES == 0)
        out[row] = sum;
}

__global__ void scan_by_doubling(const float *in, float *out) {
    __shared__ float part[512];
    float sum = part[threadIdx.x] = in[THREAD];
    for (int step = 1; step < 512; step *= 2) {
        __syncthreads();
        sum += threadIdx.x >= step ? part[threadIdx.x - step] : 0;
        __syncthreads();
        part[threadIdx.x] = sum;
    }
    out[THREAD] = sum;
}

__global__ void scan_by_tree(const float *in, float *out) {
    __shared__ float part[512];
    part[threadIdx.x] = in[blockIdx.x * 512 + threadIdx.x];
    part[threadIdx.x + 256] = in[blockIdx.x * 512 + threadIdx.x + 256];
    for (int step = 1; step < 512; step *= 2) {
        __syncthreads();
        int at = (threadIdx.x + 1) * 2 * step - 1;
        if (at < 512)
            part[at] += part[at - step];
    }
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        int at = (threadIdx.x + 1) * 2 * step - 1;
        if (at + step < 512)
            part[at + step] += part[at];
    }
    __syncthreads();
    out[blockIdx.x * 512 + threadIdx.x] = part[threadIdx.x];
    out[blockIdx.x * 512 + threadIdx.x + 256] = part[threadIdx.x + 256];
}

__global__ void scan_runs(const float *in, float *out, int length) {
    float sum = 0;
    for (int i = THREAD * length; i < (THREAD + 1) * length; i++)
        out[i] = sum += in[i];
}

// Each row is shared by LANES threads.
template <int LANES> __global__ void softmax(const float *in, float *out, int length) {
    int first = THREAD / LANES * length + THREAD % LANES, end = (THREAD / LANES + 1) * length;
    float sum = 0;
    for (int i = first; i < end; i += LANES)
        sum += expf(in[i]);
    sum = LANES == 1 ? sum : warp_sum(sum);
    for (int i = first; i < end; i += LANES)
        out[i] = expf(in[i]) / sum;
}

template <typename Real> __global__ void price(const float *in, float *out) {
    Real stock = 5 + 25 * in[THREAD], years = Real(0.25) + in[THREAD + M], spread = sqrt(years) / 3;
    Real d = (log(stock / 20) + Real(0.07) * years) / spread;
    out[THREAD] = stock * erfc(-d) - 20 * exp(-years / 50) * erfc(spread - d);
}

__global__ void search(const int *keys, const float *in, int *out, int n) {
    int low = 0, high = n, key = keys[THREAD] % n;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        (middle + in[middle] <= key ? low : high) = middle;
    }
    out[THREAD] = low;
}

__global__ void keep_small(const float *in, float *out, int *count, float most) {
    if (in[THREAD] < most)
        out[1024 + unsigned(atomicAdd(count, 1)) % (N / 2)] = in[THREAD];
}

__global__ void largest(const int *values, int *most) {
    atomicMax(most + values[THREAD] % 4 * 64, values[THREAD]);
}

__global__ void grey(const unsigned char *colours, unsigned char *out) {
    const unsigned char *pixel = colours + 3 * THREAD;
    out[THREAD] = 0.3f * pixel[0] + 0.6f * pixel[1] + 0.1f * pixel[2];
}

__global__ void nearest(const float *points, int *out, int centres, int point_step, int axis_step) {
    float best = 1e30f;
    for (int centre = 0; centre < centres; centre++) {
        float distance = 0;
        for (int axis = 0; axis < 16; axis++) {
            float gap = points[THREAD * point_step + axis * axis_step] - points[centre * 16 + axis];
            distance += gap * gap;
        }
        if (distance < best)
            best = distance, out[THREAD] = centre;
    }
}

__global__ void sort_tile(const int *values, int *out) {
    __shared__ int tile[256];
    tile[threadIdx.x] = values[THREAD];
    for (int size = 2; size <= 256; size *= 2)
        for (int step = size / 2; step > 0; step /= 2) {
            __syncthreads();
            int own = threadIdx.x, other = own ^ step;
            if (other > own && (tile[own] > tile[other]) == !(own & size)) {
                int kept = tile[own];
                tile[own] = tile[other];
                tile[other] = kept;
            }
        }
    __syncthreads();
    out[THREAD] = tile[threadIdx.x];
}

__global__ void rank_tile(const int *values, int *out) {
    int own = values[THREAD], rank = 0;
    for (int i = 0; i < 256; i++)
        rank += values[blockIdx.x * 256 + i] < own;
    out[THREAD] = rank;
}

__global__ void collatz(int *out) {
    int steps = 0;
    for (unsigned long long x = THREAD + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    out[THREAD] = steps;
}

__global__ void throw_darts(int *hits, int rounds) {
    unsigned state = THREAD * 747796405u + 1;
    int inside = 0;
    for (int i = 0; i < rounds; i++) {
        float x = (state = state * 1664525 + 1013904223) * 0x1p-32f;
        float y = (state = state * 1664525 + 1013904223) * 0x1p-32f;
        inside += x * x + y * y < 1;
    }
    atomicAdd(hits, inside);
}

template <typename Value>
__global__ void turn(const Value *in, Value *out, int n, bool reads_rows) {
    int along = ROW * n + THREAD, across = THREAD * n + ROW;
    out[reads_rows ? across : along] = in[reads_rows ? along : across];
}

__global__ void times_vector(const float *matrix, const float *vector, float *out, int n,
                             int lanes) {
    float sum = 0;
    for (int i = THREAD % lanes; i < n; i += lanes)
        sum += matrix[THREAD / lanes * n + i] * vector[i];
    out[THREAD] = sum;
}

__global__ void reverse_bits(const float *in, float *out, int bits) {
    out[THREAD] = in[__brev(THREAD) >> (32 - bits)];
}

__global__ void dot(const float *a, const float *b, float *total, int n) {
    float sum = 0;
    for (int i = THREAD; i < n; i += ALL_THREADS)
        sum += a[i] * b[i];
    atomicAdd(total, sum);
}

static void run_images() {
    dim3 grid(64, 64), block(16, 16);
    unsigned char *bytes = (unsigned char *)places;
    RUN(blur, global, blur<3, false><<<grid, block>>>(in, in + M, out, 1024));
    RUN(blur, constant, blur<3, true><<<grid, block>>>(in, in + M, out, 1024));
    RUN(blur, tiled, blur_tiled<<<grid, block>>>(in, out, 1024));
    RUN(blur, columns, blur<3, true><<<dim3(512, 8), dim3(2, 128)>>>(in, in + M, out, 1024));
    RUN(small_blur, constant, blur<1, true><<<dim3(128, 128), block>>>(in, in + M, out, 2048));
    RUN(smooth, global, smooth<1, false><<<2 * M / 256, 256>>>(in, out));
    RUN(smooth, constant, smooth<1, true><<<2 * M / 256, 256>>>(in, out));
    RUN(smooth, eight_each, smooth<8, true><<<2 * M / 8 / 256, 256>>>(in, out));
    RUN(smooth, tiled, smooth_tiled<<<2 * M / 256, 256>>>(in, out));
    RUN(heat, points, heat<<<dim3(6, 24, 192), dim3(32, 8)>>>(in, out, 192, 1));
    RUN(heat, pencils, heat<<<dim3(6, 24, 1), dim3(32, 8)>>>(in, out, 192, 192));
    RUN(heat, slabs, heat<<<dim3(6, 24, 12), dim3(32, 8)>>>(in, out, 192, 16));
    RUN(grey, blocks_of_256, grey<<<4 * M / 256, 256>>>(bytes, (unsigned char *)out));
    RUN(grey, blocks_of_32, grey<<<4 * M / 32, 32>>>(bytes, (unsigned char *)out));
    RUN(turn, reads_rows, turn<<<dim3(64, 256), dim3(32, 8)>>>(in, out, 2048, true));
    RUN(turn, reads_columns, turn<<<dim3(64, 256), dim3(32, 8)>>>(in, out, 2048, false));
    RUN(turn, squares, turn<<<dim3(128, 128), block>>>(in, out, 2048, true));
    RUN(turn, narrow, turn<<<dim3(256, 64), dim3(8, 32)>>>(in, out, 2048, true));
    RUN(turn_doubles, rows, turn<<<grid, dim3(32, 32)>>>((double *)in, (double *)out, 2048, true));
}

static void run_algebra() {
    constexpr int ROWS = M / 8;
    RUN(sparse, thread_a_row, sparse<1><<<ROWS / 256, 256>>>(in, places, out, ROWS, false));
    RUN(sparse, by_column, sparse<1><<<ROWS / 256, 256>>>(in, places, out, ROWS, true));
    RUN(sparse, warp_a_row, sparse<32><<<ROWS / 8, 256>>>(in, places, out, ROWS, false));
    RUN(softmax, thread_a_row, softmax<1><<<64, 128>>>(in, out, 512));
    RUN(softmax, warp_a_row, softmax<32><<<2048, 128>>>(in, out, 512));
    RUN(vector, thread_a_row, times_vector<<<16, 128>>>(in, in + 8 * M, out, 2048, 1));
    RUN(vector, four_a_row, times_vector<<<64, 128>>>(in, in + 8 * M, out, 2048, 4));
    RUN(vector, warp_a_row, times_vector<<<512, 128>>>(in, in + 8 * M, out, 2048, 32));
    RUN(dot, grid_of_8, dot<<<8, 256>>>(in, in + 8 * M, out, 4 * M));
    RUN(dot, grid_of_128, dot<<<128, 256>>>(in, in + 8 * M, out, 4 * M));
    RUN(dot, grid_of_2048, dot<<<2048, 256>>>(in, in + 8 * M, out, 4 * M));
    RUN(price, floats, price<float><<<M / 256, 256>>>(in, out));
    RUN(price, doubles, price<double><<<M / 256, 256>>>(in, out));
    RUN(nearest, by_point, nearest<<<512, 256>>>(in, (int *)out, 16, 16, 1));
    RUN(nearest, by_axis, nearest<<<512, 256>>>(in, (int *)out, 16, 1, ROWS));
}

static void run_integers() {
    int *numbers = (int *)out;
    RUN(scan, doubling, scan_by_doubling<<<4 * M / 512, 512>>>(in, out));
    RUN(scan, tree, scan_by_tree<<<4 * M / 512, 256>>>(in, out));
    RUN(scan, short_runs, scan_runs<<<4 * M / 4 / 256, 256>>>(in, out, 4));
    RUN(scan, long_runs, scan_runs<<<4 * M / 512 / 64, 64>>>(in, out, 512));
    RUN(search, small, search<<<M / 2 / 256, 256>>>(places, in, numbers, 4096));
    RUN(search, large, search<<<M / 2 / 256, 256>>>(places, in, numbers, 4 * M));
    RUN(keep, few, keep_small<<<4 * M / 256, 256>>>(in, out, numbers + 8, 0.002f));
    RUN(keep, half, keep_small<<<4 * M / 256, 256>>>(in, out, numbers + 8, 0.5f));
    RUN(largest, four_places, largest<<<M / 256, 256>>>(places, numbers));
    RUN(sort, bitonic, sort_tile<<<M / 2 / 256, 256>>>(places, numbers));
    RUN(sort, ranks, rank_tile<<<M / 2 / 256, 256>>>(places, numbers));
    RUN(collatz, full_card, collatz<<<1024, 256>>>(numbers));
    RUN(collatz, few_blocks, collatz<<<8, 128>>>(numbers));
    RUN(darts, full_card, throw_darts<<<1024, 256>>>(numbers, 128));
    RUN(darts, few_blocks, throw_darts<<<16, 256>>>(numbers, 8192));
    RUN(reverse, in_l2, reverse_bits<<<M / 256, 256>>>(in, out, 20));
    RUN(reverse, in_memory, reverse_bits<<<8 * M / 256, 256>>>(in, out, 23));
}

static void run_all() {
    run_images();
    run_algebra();
    run_integers();
}
