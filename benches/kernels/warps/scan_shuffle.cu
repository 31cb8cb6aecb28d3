// Inclusive prefix sums of each block's integers: within warps, then across them.
__device__ int warp_scan(int value, int lane)
{
    for (int offset = 1; offset < 32; offset *= 2) {
        int below = __shfl_up_sync(0xffffffff, value, offset);
        if (lane >= offset)
            value += below;
    }
    return value;
}

__global__ void scan_shuffle(const int *src, int *dst)
{
    __shared__ int totals[32];

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int value = warp_scan(src[i], lane);
    if (lane == 31)
        totals[warp] = value;
    __syncthreads();

    if (warp == 0)
        totals[lane] = warp_scan(lane < blockDim.x / 32 ? totals[lane] : 0, lane);
    __syncthreads();
    dst[i] = value + (warp > 0 ? totals[warp - 1] : 0);
}
