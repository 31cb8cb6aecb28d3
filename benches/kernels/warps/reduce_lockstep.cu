// One sum for each block, whose last steps count on warp lockstep through volatile memory.
#define THREADS 256

__global__ void reduce_lockstep(const float *x, float *sums, int n)
{
    __shared__ float partial[THREADS];

    unsigned int tid = threadIdx.x;
    unsigned int i = blockIdx.x * blockDim.x + tid;
    partial[tid] = i < n ? x[i] : 0.0f;
    __syncthreads();

    for (unsigned int s = blockDim.x / 2; s > 32; s >>= 1) {
        if (tid < s)
            partial[tid] += partial[tid + s];
        __syncthreads();
    }
    if (tid < 32) {
        volatile float *cells = partial;
        cells[tid] += cells[tid + 32];
        cells[tid] += cells[tid + 16];
        cells[tid] += cells[tid + 8];
        cells[tid] += cells[tid + 4];
        cells[tid] += cells[tid + 2];
        cells[tid] += cells[tid + 1];
    }
    if (tid == 0)
        sums[blockIdx.x] = partial[0];
}
