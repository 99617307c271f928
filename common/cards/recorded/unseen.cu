// Whole jobs whose times were not looked at while the model was developed. Keep it so: whoever
// changes the model to suit one of these must move it to another file.
#include <cuda_fp16.h>

#include "recorded.h"

__constant__ float weights[256];

// Sobel's operator. Each thread makes a patch of the result.
template <int ACROSS, int DOWN> __global__ void find_edges(const float *in, float *out, int n) {
    for (int y = ROW * DOWN; y < (ROW + 1) * DOWN; y++)
        for (int x = THREAD * ACROSS; x < (THREAD + 1) * ACROSS; x++) {
            const float *p = in + (y + 1) * n + x + 1;
            float dx = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
            float dy = p[n - 1] + 2 * p[n] + p[n + 1] - p[-1 - n] - 2 * p[-n] - p[1 - n];
            out[y * n + x] = fabsf(dx) + fabsf(dy);
        }
}

template <int EACH> __global__ void window_sums(const int *in, int *out) {
    int sums[EACH] = {};
    for (int offset = 0; offset < 45; offset++)
        for (int i = 0; i < EACH; i++)
            sums[i] += in[THREAD * EACH + i + offset] >> offset % 8;
    for (int i = 0; i < EACH; i++)
        out[THREAD * EACH + i] = sums[i];
}

enum Pairing { BY_REMAINDER, BY_STRIDE, BY_HALVES };

template <Pairing PAIRING> __global__ void least(const float *in, float *out) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = in[THREAD];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        int gap = PAIRING == BY_HALVES ? blockDim.x / 2 / step : step;
        int at = PAIRING == BY_STRIDE ? 2 * step * t : t;
        if (PAIRING == BY_REMAINDER ? t % (2 * step) == 0
            : PAIRING == BY_STRIDE  ? at < 256
                                    : t < gap)
            part[at] = fminf(part[at], part[at + gap]);
    }
    if (t == 0)
        out[blockIdx.x] = part[0];
}

__global__ void least_by_shuffles(const float *in, float *out, int n) {
    float best = 1;
    for (int i = THREAD; i < n; i += ALL_THREADS)
        best = fminf(best, in[i]);
    for (int step = 16; step > 0; step /= 2)
        best = fminf(best, __shfl_down_sync(~0u, best, step));
    if (threadIdx.x % 32 == 0)
        out[THREAD / 32] = best;
}

// Mirrors each 32 by 32 tile in its diagonal.
template <int WIDTH> __global__ void flip_tiles(const float *in, float *out, int n) {
    __shared__ float tile[32][WIDTH];
    int corner = blockIdx.y * 32 * n + blockIdx.x * 32;
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        tile[y][threadIdx.x] = in[corner + y * n + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        out[corner + y * n + threadIdx.x] = tile[threadIdx.x][y];
}

// A lookup of rows of 64 floats, each copied by `lanes` threads.
__global__ void embed(const float *table, const int *tokens, float *out, int lanes) {
    int row = THREAD / lanes, from = tokens[row] % 50000;
    for (int i = THREAD % lanes; i < 64; i += lanes)
        out[row * 64 + i] = table[from * 64 + i];
}

template <typename Real, bool BY_ROOT> __global__ void potential(const float *atoms, float *out) {
    Real sum = 0, x = THREAD % 512 / Real(512), y = THREAD / 512 / Real(512);
    for (int i = 0; i < 128; i++) {
        Real dx = x - atoms[3 * i], dy = y - atoms[3 * i + 1], square = dx * dx + dy * dy + 1;
        sum += BY_ROOT ? atoms[3 * i + 2] / sqrt(square) : atoms[3 * i + 2] * rsqrt(square);
    }
    out[THREAD] = sum;
}

__global__ void potential_by_atom(const float *atoms, float *out) {
    const float *atom = atoms + 3 * blockIdx.y;
    float dx = THREAD % 512 / 512.f - atom[0], dy = THREAD / 512 / 512.f - atom[1];
    atomicAdd(out + THREAD, atom[2] * rsqrtf(dx * dx + dy * dy + 1));
}

template <int WAY> __global__ void polynomial(const float *in, float *out, int degree) {
    float x = in[THREAD], sum = 0;
    for (int i = 0; i < degree; i++)
        sum = WAY == 0   ? sum * x + weights[i]
              : WAY == 1 ? sum + weights[i] * __powf(x, i)
                         : sum + weights[i] * powf(x, i);
    out[THREAD] = sum;
}

template <typename Cell> __global__ void life(const Cell *in, Cell *out, int n) {
    int x = THREAD, y = ROW, alive = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            alive += in[(y + j + n) % n * n + (x + i + n) % n] & 1;
    out[y * n + x] = alive == 3 || (alive == 4 && in[y * n + x] & 1);
}

__global__ void count_letters(const int *text, int *counts, int n) {
    for (int i = THREAD; i < n; i += ALL_THREADS)
        atomicAdd(&counts[text[i] % 26], 1);
}

__global__ void count_privately(const int *text, int *counts, int n, bool in_runs) {
    __shared__ int own[26];
    if (threadIdx.x < 26)
        own[threadIdx.x] = 0;
    __syncthreads();
    int each = n / ALL_THREADS;
    for (int i = 0; i < each; i++)
        atomicAdd(&own[text[in_runs ? THREAD * each + i : i * ALL_THREADS + THREAD] % 26], 1);
    __syncthreads();
    if (threadIdx.x < 26)
        atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

// Distances between 1024 points and 1024 others, in 32 dimensions.
__global__ void distances(const float *a, const float *b, float *out, int point_step, int step) {
    float sum = 0;
    for (int i = 0; i < 32; i++)
        sum += fabsf(a[ROW * 32 + i] - b[THREAD * point_step + i * step]);
    out[ROW * 1024 + THREAD] = sum;
}

template <int WIDTH> __global__ void tiled_distances(const float *a, const float *b, float *out) {
    __shared__ float as[32][WIDTH], bs[32][WIDTH];
    as[threadIdx.y][threadIdx.x] = a[ROW * 32 + threadIdx.x];
    bs[threadIdx.y][threadIdx.x] = b[(blockIdx.x * 32 + threadIdx.y) * 32 + threadIdx.x];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 32; i++)
        sum += fabsf(as[threadIdx.y][i] - bs[threadIdx.x][i]);
    out[ROW * 1024 + THREAD] = sum;
}

// Scales rows of 1024 to a length of 1, with blockDim.x threads for each.
__global__ void normalise(const float *in, float *out) {
    float sum = 0;
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        sum += in[ROW * 1024 + i] * in[ROW * 1024 + i];
    for (int step = blockDim.x / 2; step > 0; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        out[ROW * 1024 + i] = in[ROW * 1024 + i] * rsqrtf(sum);
}

template <typename Number> __global__ void find_primes(int *out) {
    Number candidate = 2 * THREAD + 1000001;
    bool is_prime = true;
    for (Number divisor = 3; is_prime && divisor < 200; divisor += 2)
        is_prime = candidate % divisor != 0;
    out[THREAD] = is_prime;
}

template <int WAY> __global__ void count_bits(const int *in, int *out) {
    unsigned word = in[THREAD], count = WAY == 0 ? __popc(word) : 0;
    for (; WAY == 1 && word; word &= word - 1)
        count++;
    for (; WAY == 2 && word; word >>= 1)
        count += word & 1;
    out[THREAD] = count;
}

struct Particle {
    float position[3], velocity[3];
};

__global__ void drift_records(const Particle *in, Particle *out) {
    Particle particle = in[THREAD];
    for (int axis = 0; axis < 3; axis++)
        particle.position[axis] += particle.velocity[axis];
    out[THREAD] = particle;
}

__global__ void drift_fields(const float *in, float *out, int n) {
    for (int i = THREAD; i < 3 * n; i += ALL_THREADS) {
        out[i] = in[i] + in[3 * n + i];
        out[3 * n + i] = in[3 * n + i];
    }
}

// Merges two runs that are sorted by construction. Each thread finds its start, and makes `each`.
__global__ void merge(const float *in, float *out, int n, int each) {
    auto key = [=](int run, int i) { return i < n ? i + in[run * n + i] : 1e30f; };
    int k = THREAD * each, low = max(0, k - n), high = min(k, n);
    while (low < high) {
        int middle = (low + high) / 2;
        if (key(0, middle) <= key(1, k - middle - 1))
            low = middle + 1;
        else
            high = middle;
    }
    for (int i = low, j = k - low; i + j < k + each;) {
        float a = key(0, i), b = key(1, j);
        out[i + j] = fminf(a, b);
        a <= b ? i++ : j++;
    }
}

template <typename Real> __global__ void integrate(float *total, int steps, bool by_warp) {
    Real sum = 0;
    for (int i = THREAD; i < steps; i += ALL_THREADS) {
        Real x = (i + Real(0.5)) / steps;
        sum += 4 / (1 + x * x);
    }
    float part = by_warp ? warp_sum(sum) : sum;
    if (!by_warp || threadIdx.x % 32 == 0)
        atomicAdd(total, part);
}

// The largest of each 2 by 2 patch. `across` swaps the parts of x and y.
__global__ void pool(const float *in, float *out, int n, bool across) {
    int x = across ? ROW : THREAD, y = across ? THREAD : ROW;
    const float *patch = in + 2 * y * n + 2 * x;
    out[y * (n / 2) + x] = fmaxf(fmaxf(patch[0], patch[1]), fmaxf(patch[n], patch[n + 1]));
}

template <typename Value> __global__ void rectify(const Value *in, Value *out) {
    Value value = in[THREAD];
    half *parts = (half *)&value;
    for (int i = 0; i < sizeof value / sizeof *parts; i++)
        parts[i] = __hmax(parts[i], half(0));
    out[THREAD] = value;
}

static void run_images() {
    unsigned char *bytes = (unsigned char *)places;
    RUN(edges, one_each, find_edges<1, 1><<<dim3(64, 256), dim3(32, 8)>>>(in, out, 2048));
    RUN(edges, four_across, find_edges<4, 1><<<dim3(16, 256), dim3(32, 8)>>>(in, out, 2048));
    RUN(edges, eight_down, find_edges<1, 8><<<dim3(64, 32), dim3(32, 8)>>>(in, out, 2048));
    RUN(edges, sixteen_across, find_edges<16, 1><<<dim3(4, 256), dim3(32, 8)>>>(in, out, 2048));
    RUN(window, one_each, window_sums<1><<<2 * M / 256, 256>>>(places, (int *)out));
    RUN(window, four_each, window_sums<4><<<2 * M / 4 / 256, 256>>>(places, (int *)out));
    RUN(flip, conflicts, flip_tiles<32><<<dim3(64, 64), dim3(32, 8)>>>(in, out, 2048));
    RUN(flip, padded, flip_tiles<33><<<dim3(64, 64), dim3(32, 8)>>>(in, out, 2048));
    RUN(flip, one_warp, flip_tiles<33><<<dim3(64, 64), dim3(32, 1)>>>(in, out, 2048));
    RUN(flip, full_blocks, flip_tiles<33><<<dim3(64, 64), dim3(32, 32)>>>(in, out, 2048));
    RUN(life, words, life<<<dim3(64, 256), dim3(32, 8)>>>(places, (int *)out, 2048));
    RUN(life, bytes, life<<<dim3(64, 256), dim3(32, 8)>>>(bytes, (unsigned char *)out, 2048));
    RUN(life, columns, life<<<dim3(2048, 16), dim3(1, 128)>>>(places, (int *)out, 2048));
    RUN(life, blocks_of_16, life<<<dim3(512, 512), dim3(4, 4)>>>(places, (int *)out, 2048));
    RUN(pool, along, pool<<<dim3(64, 256), dim3(32, 8)>>>(in, out, 4096, false));
    RUN(pool, across, pool<<<dim3(64, 256), dim3(32, 8)>>>(in, out, 4096, true));
    RUN(pool, blocks_of_32, pool<<<dim3(64, 2048), 32>>>(in, out, 4096, false));
    RUN(rectify, halves, rectify<<<N / 256, 256>>>((half *)in, (half *)out));
    RUN(rectify, pairs, rectify<<<N / 2 / 256, 256>>>((half2 *)in, (half2 *)out));
    RUN(rectify, eights, rectify<<<N / 8 / 256, 256>>>((uint4 *)in, (uint4 *)out));
}

static void run_algebra() {
    dim3 grid(32, 32), block(32, 32);
    RUN(least, by_remainder, least<BY_REMAINDER><<<4 * M / 256, 256>>>(in, out));
    RUN(least, by_stride, least<BY_STRIDE><<<4 * M / 256, 256>>>(in, out));
    RUN(least, by_halves, least<BY_HALVES><<<4 * M / 256, 256>>>(in, out));
    RUN(least, by_shuffles, least_by_shuffles<<<1024, 256>>>(in, out, 4 * M));
    RUN(embed, thread_a_row, embed<<<65536 / 256, 256>>>(in, places, out, 1));
    RUN(embed, four_a_row, embed<<<65536 / 64, 256>>>(in, places, out, 4));
    RUN(embed, warp_a_row, embed<<<65536 / 8, 256>>>(in, places, out, 32));
    RUN(distances, by_point, distances<<<grid, block>>>(in, in + M, out, 32, 1));
    RUN(distances, by_axis, distances<<<grid, block>>>(in, in + M, out, 1, 1024));
    RUN(distances, conflicts, tiled_distances<32><<<grid, block>>>(in, in + M, out));
    RUN(distances, padded, tiled_distances<33><<<grid, block>>>(in, in + M, out));
    RUN(normalise, thread_a_row, normalise<<<dim3(1, 32), dim3(1, 128)>>>(in, out));
    RUN(normalise, eight_a_row, normalise<<<dim3(1, 256), dim3(8, 16)>>>(in, out));
    RUN(normalise, warp_a_row, normalise<<<dim3(1, 1024), dim3(32, 4)>>>(in, out));
    RUN(drift, records, drift_records<<<M / 256, 256>>>((Particle *)in, (Particle *)out));
    RUN(drift, fields, drift_fields<<<M / 256, 256>>>(in, out, M));
    RUN(drift, few_blocks, drift_fields<<<64, 256>>>(in, out, M));
}

static void run_functions() {
    RUN(potential, reciprocal_roots, potential<float, false><<<1024, 256>>>(in, out));
    RUN(potential, quotients, potential<float, true><<<1024, 256>>>(in, out));
    RUN(potential, doubles, potential<double, true><<<1024, 256>>>(in, out));
    RUN(potential, by_atom, potential_by_atom<<<dim3(1024, 128), 256>>>(in, out));
    RUN(polynomial, horner, polynomial<0><<<M / 256, 256>>>(in, out, 24));
    RUN(polynomial, fast_powers, polynomial<1><<<M / 256, 256>>>(in, out, 24));
    RUN(polynomial, powers, polynomial<2><<<M / 256, 256>>>(in, out, 24));
    RUN(integral, floats, integrate<float><<<512, 256>>>(out, N, true));
    RUN(integral, doubles, integrate<double><<<512, 256>>>(out, N, true));
    RUN(integral, by_thread, integrate<float><<<512, 256>>>(out, N, false));
    RUN(integral, few_blocks, integrate<float><<<16, 256>>>(out, N, true));
}

static void run_integers() {
    int *numbers = (int *)out;
    RUN(letters, global, count_letters<<<512, 256>>>(places, numbers, 4 * M));
    RUN(letters, private, count_privately<<<512, 256>>>(places, numbers, 4 * M, false));
    RUN(letters, in_runs, count_privately<<<512, 256>>>(places, numbers, 4 * M, true));
    RUN(letters, many_blocks, count_privately<<<4 * M / 128, 128>>>(places, numbers, 4 * M, false));
    RUN(primes, words, find_primes<unsigned><<<1024, 256>>>(numbers));
    RUN(primes, long_words, find_primes<unsigned long long><<<1024, 256>>>(numbers));
    RUN(bits, instruction, count_bits<0><<<4 * M / 256, 256>>>(places, numbers));
    RUN(bits, clearing, count_bits<1><<<4 * M / 256, 256>>>(places, numbers));
    RUN(bits, shifting, count_bits<2><<<4 * M / 256, 256>>>(places, numbers));
    RUN(merge, one_each, merge<<<2 * M / 256, 256>>>(in, out, M, 1));
    RUN(merge, eight_each, merge<<<2 * M / 8 / 256, 256>>>(in, out, M, 8));
    RUN(merge, long_runs, merge<<<2 * M / 512 / 64, 64>>>(in, out, M, 512));
}

static void run_all() {
    run_images();
    run_algebra();
    run_functions();
    run_integers();
}
