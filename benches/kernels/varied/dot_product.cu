// One partial dot product for each block: a grid-stride loop, then a tree in shared memory.
#define THREADS 256

__global__ void dot_product(const float *a, const float *b, float *partial, int n)
{
    __shared__ float cache[THREADS];

    int i = threadIdx.x + blockIdx.x * blockDim.x;
    float sum = 0.0f;
    while (i < n) {
        sum += a[i] * b[i];
        i += blockDim.x * gridDim.x;
    }
    cache[threadIdx.x] = sum;
    __syncthreads();

    int width = blockDim.x / 2;
    while (width != 0) {
        if (threadIdx.x < width)
            cache[threadIdx.x] += cache[threadIdx.x + width];
        __syncthreads();
        width /= 2;
    }
    if (threadIdx.x == 0)
        partial[blockIdx.x] = cache[0];
}
