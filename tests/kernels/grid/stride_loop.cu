// A grid-stride loop visits each element once, with more or fewer threads than elements.
// launch: --grid 3 --block 64 n=1000 a=2 x=range:1003 y=range:1003
// expect: y[i] = i < 1000 ? 3 * i : i
// launch: --grid 2 --block 7 n=100 a=2 x=range:103 y=range:103
// expect: y[i] = i < 100 ? 3 * i : i
// launch: --grid 4 --block 256 n=10 a=2 x=range:13 y=range:13
// expect: y[i] = i < 10 ? 3 * i : i
__global__ void saxpy(int n, float a, const float* x, float* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        y[i] = a * x[i] + y[i];
}
