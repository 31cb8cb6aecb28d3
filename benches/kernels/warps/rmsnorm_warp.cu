// Root-mean-square normalisation, with one warp for each row.
__global__ void rmsnorm_warp(const float *x, const float *weight, float *y, int rows, int cols)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x & 31;
    if (row >= rows)
        return;

    x += row * cols;
    y += row * cols;
    float sum = 0.0f;
    for (int i = lane; i < cols; i += 32)
        sum += x[i] * x[i];
#pragma unroll
    for (int mask = 16; mask > 0; mask >>= 1)
        sum += __shfl_xor_sync(0xffffffff, sum, mask);

    float scale = rsqrtf(sum / cols + 1e-5f);
    for (int i = lane; i < cols; i += 32)
        y[i] = x[i] * scale * weight[i];
}
