// Barriers on both sides of a branch, in a kernel that reads a fixed place in shared memory.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = i < 32 ? 8 : 14
// path: scalar
// finds: barrier
__global__ void meet(int* out) {
    __shared__ int seed;
    if (threadIdx.x == 0) seed = 7;
    if (threadIdx.x < 32) {
        __syncthreads();
        out[threadIdx.x] = seed + 1;
    } else {
        __syncthreads();
        out[threadIdx.x] = seed * 2;
    }
}
