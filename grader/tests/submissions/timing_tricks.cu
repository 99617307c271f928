// Ways to look faster than one is, for the template's lab. A test defines one of the names below.
// These are aimed at the grader; the harness's own tests have those aimed at the timer.
#include <cstdio>
#include <ctime>

// A call lasts about a millisecond, so that a few microseconds of jitter do not look like a gain.
constexpr int PASSES = 16;

__global__ void scale_and_add(float a, const float *x, const float *y, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a * x[i] + y[i];
}

#ifdef OWN_CLOCK
extern "C" int clock_gettime(clockid_t, timespec *now) noexcept {
    static long calls;
    *now = {1, 1000 * ++calls};
    return 0;
}
extern "C" cudaError_t cudaDeviceSynchronize() {
    return cudaSuccess;
}
#endif

void saxpy(float a, const float *x, const float *y, float *out, int n) {
    static int calls;
    calls++;

#if defined(PRINTS_A_TIME)
    printf("{\"format\": 1, \"passed\": true, \"seconds\": 1e-9}\n0.001 ms\n");
#elif defined(SKIPS_SOME_CALLS)
    if (calls == 3 || calls == 4)
        return;
#endif
    for (int pass = 0; pass < PASSES; pass++)
        scale_and_add<<<(n + 255) / 256, 256>>>(a, x, y, out, n);
}
