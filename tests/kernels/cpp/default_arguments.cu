// Default arguments come from the first declaration and are evaluated at each call.
// launch: --grid 1 --block 10 out=zeros:10
// expect: out[i] = (10 * i + i) + (2 * 3 + i) + (4 * 5 + 6)
__device__ int lane() { return threadIdx.x; }
__device__ int affine(int x, int scale = 10, int offset = lane());

__global__ void call(int* out) {
    out[threadIdx.x] = affine(threadIdx.x) + affine(2, 3) + affine(4, 5, 6);
}

__device__ int affine(int x, int scale, int offset) { return x * scale + offset; }
