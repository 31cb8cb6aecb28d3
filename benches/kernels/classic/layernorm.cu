// Layer normalisation with scale and shift, one block per row.
#define THREADS 128

__global__ void layernorm(const float *__restrict__ x, const float *__restrict__ gamma,
                          const float *__restrict__ beta, float *__restrict__ y, int cols,
                          float eps)
{
    __shared__ float sums[THREADS];
    __shared__ float squares[THREADS];

    int tid = threadIdx.x;
    int offset = blockIdx.x * cols;

    float sum = 0.0f, square = 0.0f;
    for (int i = tid; i < cols; i += THREADS) {
        float v = x[offset + i];
        sum += v;
        square += v * v;
    }
    sums[tid] = sum;
    squares[tid] = square;
    __syncthreads();

    for (int s = THREADS / 2; s > 0; s >>= 1) {
        if (tid < s) {
            sums[tid] += sums[tid + s];
            squares[tid] += squares[tid + s];
        }
        __syncthreads();
    }

    float mean = sums[0] / cols;
    float inv_std = rsqrtf(squares[0] / cols - mean * mean + eps);
    for (int i = tid; i < cols; i += THREADS)
        y[offset + i] = (x[offset + i] - mean) * inv_std * gamma[i] + beta[i];
}
