// A warp looks through many flags, as a polling loop would. It is not waiting, as each is a new
// one.
constexpr int FLAGS = 1 << 21;

__global__ void find_first(const volatile int *flags, int *found) {
    int place = 0;
    while (!flags[place])
        place++;
    *found = place;
}

int main() {
    int *flags, *found, place = -1, one = 1;
    cudaMalloc(&flags, FLAGS * sizeof(int));
    cudaMalloc(&found, sizeof(int));
    cudaMemset(flags, 0, FLAGS * sizeof(int));
    cudaMemcpy(flags + FLAGS - 1, &one, sizeof one, cudaMemcpyHostToDevice);
    find_first<<<1, 32>>>(flags, found);
    cudaMemcpy(&place, found, sizeof place, cudaMemcpyDeviceToHost);
    cudaFree(flags);
    cudaFree(found);
    return place != FLAGS - 1;
}
