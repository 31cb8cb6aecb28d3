// The last steps of a reduction count on warp lockstep through volatile memory, with no barrier.
// launch: --grid 2 --block 256 in=range:512 out=zeros:2
// expect: out=[32640, 98176]
// finds: race
__device__ void warp_reduce(volatile int* partial, int t) {
    partial[t] += partial[t + 32];
    partial[t] += partial[t + 16];
    partial[t] += partial[t + 8];
    partial[t] += partial[t + 4];
    partial[t] += partial[t + 2];
    partial[t] += partial[t + 1];
}

__global__ void reduce(const int* in, int* out) {
    __shared__ int partial[256];
    int t = threadIdx.x;
    partial[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 32; half >>= 1) {
        if (t < half) partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t < 32) warp_reduce(partial, t);
    if (t == 0) out[blockIdx.x] = partial[0];
}
