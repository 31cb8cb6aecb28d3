// One sum for each block: shuffles within each warp, then across the warps' results.
__device__ float warp_sum(float value)
{
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__global__ void reduce_shuffle(const float *x, float *sums, int n)
{
    __shared__ float partial[32];

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    float value = warp_sum(i < n ? x[i] : 0.0f);
    if (lane == 0)
        partial[warp] = value;
    __syncthreads();

    if (warp == 0) {
        value = warp_sum(lane < blockDim.x / warpSize ? partial[lane] : 0.0f);
        if (lane == 0)
            sums[blockIdx.x] = value;
    }
}
