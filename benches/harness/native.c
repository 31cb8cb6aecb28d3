// Streaming kernels as plain loops on every core. Each takes the arguments of its CUDA kernel.

void vector_add(const float *restrict a, const float *restrict b, float *restrict c, int n)
{
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

void saxpy(int n, float a, const float *restrict x, float *restrict y)
{
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}
