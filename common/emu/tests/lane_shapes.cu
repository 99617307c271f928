// Warps load and store in random shapes, with random lanes idle: lane_shapes SIZE COUNT SEED.
// It checks the values, and prints how many bytes were read and written.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int WARPS = 400, THREADS = 32 * WARPS, IDLE = -1;

template <class T> __global__ void move(const int *places, const T *in, T *out, T *seen) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T value = 1;
    if (places[i] != IDLE)
        out[places[i]] = value = in[places[i]];
    seen[i] = value;
}

// A shape is kept for a few warps, as a kernel's is, while its start moves.
static std::vector<int> random_places(int count, std::mt19937 chance) {
    std::vector<int> places;
    while (places.size() < THREADS) {
        int shape = chance() % 7, far = 1 + chance() % (count / 2), steps[32];
        unsigned lanes = chance() % 2 ? ~0u : chance();
        for (int lane = 0; lane < 32; lane++) {
            int choices[] = {0,
                             lane,
                             lane / 8 * 5,
                             lane / 8 * 13 + lane % 8,
                             31 - lane,
                             int(chance() % 40),
                             int(chance() % far)};
            steps[lane] = choices[shape];
        }
        for (int repeats = chance() % 6; repeats >= 0; repeats--) {
            int start = chance() % count;
            for (int lane = 0; lane < 32; lane++)
                places.push_back(lanes >> lane & 1 ? (start + steps[lane]) % count : IDLE);
        }
    }
    places.resize(THREADS);
    return places;
}

template <class T> T *upload(const std::vector<T> &values) {
    T *copy;
    cudaMalloc(&copy, values.size() * sizeof(T));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

template <class T> int run(int count, int seed) {
    std::mt19937 chance(seed);
    std::vector<int> places = random_places(count, chance);
    std::vector<T> in(count), out(count), wanted(count), seen(THREADS);
    for (T &value : in)
        value = chance() | 1;
    int *device_places = upload(places);
    T *device_in = upload(in), *device_out = upload(out), *device_seen = upload(seen);
    move<<<WARPS / 4, 128>>>(device_places, device_in, device_out, device_seen);
    cudaMemcpy(out.data(), device_out, count * sizeof(T), cudaMemcpyDeviceToHost);
    cudaMemcpy(seen.data(), device_seen, THREADS * sizeof(T), cudaMemcpyDeviceToHost);
    size_t bytes = 0, wrong = 0;
    for (int i = 0; i < THREADS; i++) {
        wrong += seen[i] != (places[i] == IDLE ? 1 : in[places[i]]);
        if (places[i] != IDLE && !wanted[places[i]]) {
            wanted[places[i]] = in[places[i]];
            bytes += sizeof(T);
        }
    }
    printf("%zu\n", bytes);
    cudaDeviceReset();
    return wrong || out != wanted;
}

int main(int, char **argv) {
    int size = atoi(argv[1]);
    auto chosen = size == 1   ? run<uint8_t>
                  : size == 2 ? run<uint16_t>
                  : size == 4 ? run<uint32_t>
                              : run<uint64_t>;
    return chosen(atoi(argv[2]), atoi(argv[3]));
}
