// Blocks of many sizes are aligned, keep what is written to them, and can be had again and again.
// Together the threads ask for several times the heap's 8 MiB.
//
// launch: --grid 6 --block 70 sums=zeros:420 rounds=8
// refused: heap
// expect: sums[i] = 8 * 3 * i
__global__ void churn(int* sums, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < rounds; round++) {
        int n = 3 + (i * 37 + round * 1001) % (i % 3 ? 3000 : 9);
        int* values = (int*)malloc(n * sizeof(int));
        assert(values && (size_t)values % 16 == 0);
        values[0] = values[n / 2] = values[n - 1] = i;
        __syncthreads();
        sums[i] += values[0] + values[n / 2] + values[n - 1];
        free(values);
    }
    free(nullptr);
}
