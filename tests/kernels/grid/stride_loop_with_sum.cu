// Each thread keeps its own sum across a grid-stride loop.
// launch: --grid 2 --block 48 in=range:1000 out=zeros:96 n=1000
// expect: out[i] = i < 40 ? 11 * i + 96 * 55 : 10 * i + 96 * 45
__global__ void partial_sums(const int* in, int* out, size_t n) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t stride = (size_t)gridDim.x * blockDim.x;
    int sum = 0;
    for (size_t i = first; i < n; i += stride) sum += in[i];
    out[first] = sum;
}
