// Adds a bias to each column and clamps at zero, in a grid-stride loop with size_t indices.
__global__ void bias_relu(const float *x, const float *bias, float *y, size_t n, size_t cols)
{
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] = fmaxf(x[i] + bias[i % cols], 0.0f);
}
