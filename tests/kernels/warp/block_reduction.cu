// Shuffles sum each warp, and the first warp sums their results.
// launch: --grid 2 --block 256 in=range:512 out=zeros:2
// expect: out=[32640, 98176]
// launch: --grid 1 --block 1024 in=range:1024 out=zeros:1
// expect: out=[523776]
__inline__ __device__ float warp_sum(float value) {
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void block_sum(const float* in, float* out) {
    static __shared__ float partial[32];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    float value = warp_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
    if (lane == 0) partial[warp] = value;
    __syncthreads();
    value = threadIdx.x < blockDim.x / warpSize ? partial[lane] : 0;
    if (warp == 0) value = warp_sum(value);
    if (threadIdx.x == 0) out[blockIdx.x] = value;
}
