__global__ void saxpy(int n, float a, const float* x, float* y) {
    int step = blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) {
        y[i] = a * x[i] + y[i];
    }
}
