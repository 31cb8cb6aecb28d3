// A 1D convolution with zeros past each end, through a shared tile with a halo.
#define THREADS 256
#define RADIUS 8

__global__ void conv1d(const float *src, const float *taps, float *dst, int n)
{
    __shared__ float tile[THREADS + 2 * RADIUS];

    int i = blockIdx.x * THREADS + threadIdx.x;
    int at = threadIdx.x + RADIUS;
    tile[at] = i < n ? src[i] : 0.0f;
    if (threadIdx.x < RADIUS) {
        tile[at - RADIUS] = i >= RADIUS ? src[i - RADIUS] : 0.0f;
        tile[at + THREADS] = i + THREADS < n ? src[i + THREADS] : 0.0f;
    }
    __syncthreads();

    float sum = 0.0f;
    for (int j = -RADIUS; j <= RADIUS; j++)
        sum += tile[at + j] * taps[j + RADIUS];
    if (i < n)
        dst[i] = sum;
}
