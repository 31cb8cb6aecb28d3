// Each thread takes a stretch of its own, and the last stretches are short or empty.
// launch: --grid 2 --block 33 data=range:400 n=400
// expect: data[i] = (i + i / 7 * 7) * (i % 7 + 1) / 2
__global__ void prefix(int* data, int n) {
    int threads = gridDim.x * blockDim.x, size = (n + threads - 1) / threads;
    int begin = (blockIdx.x * blockDim.x + threadIdx.x) * size, end = min(begin + size, n);
    for (int i = begin + 1; i < end; i++) data[i] += data[i - 1];
}
