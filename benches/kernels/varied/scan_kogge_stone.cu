// Inclusive prefix sums of each block's floats, doubling the distance in each round.
#define SECTION 256

__global__ void scan_kogge_stone(const float *x, float *y, unsigned int n)
{
    __shared__ float sums[SECTION];

    unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[threadIdx.x] = i < n ? x[i] : 0.0f;
    for (unsigned int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        float sum = 0.0f;
        if (threadIdx.x >= stride)
            sum = sums[threadIdx.x] + sums[threadIdx.x - stride];
        __syncthreads();
        if (threadIdx.x >= stride)
            sums[threadIdx.x] = sum;
    }
    if (i < n)
        y[i] = sums[threadIdx.x];
}
