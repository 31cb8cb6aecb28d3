// Adds each value into its bin with a float atomic, which OpenCL C lacks.
__global__ void scatter_add(const int *index, const float *values, float *bins, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[index[i]], values[i]);
}
