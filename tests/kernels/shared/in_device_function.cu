// A function's shared array is the same one at every call.
// launch: --grid 2 --block 40 out=zeros:80
// expect: out[i] = 39 - i % 40
__device__ int* scratch() {
    static __shared__ int cells[40];
    return cells;
}

__global__ void exchange(int* out) {
    scratch()[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[blockIdx.x * 40 + threadIdx.x] = scratch()[39 - threadIdx.x];
}
