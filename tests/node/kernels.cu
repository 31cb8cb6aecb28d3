// One kernel for each part of the protocol. check.mjs launches them.

struct Line {
    float slope;
    double intercept;
};

__constant__ float factor = 1;

__global__ void apply(int n, Line line, const float* x, float* y) {
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) y[i] = factor * fmaf(line.slope, x[i], line.intercept);
}

__global__ void sum(const int* values, int* total) {
    extern __shared__ int partial[];
    partial[threadIdx.x] = values[blockIdx.x * blockDim.x + threadIdx.x];
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

__global__ void count_under_lock(int* lock, volatile int* count) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

__device__ const char* names[] = {"even", "odd"};

__global__ void greet() { printf("%d is %s, %g\n", -(int)blockIdx.x, names[blockIdx.x % 2], blockIdx.x / 2.0f); }

__global__ void store(int* out) {
    assert(blockIdx.x != 5);  // fails
    out[blockIdx.x] = 1;      // stores
}

__device__ int depth_of(int n) { return n == 0 ? 0 : (depth_of(n - 1) ^ 1) ^ n; }  // recurses

__global__ void recurse(int n, int* out) { *out = depth_of(n); }

__global__ void wait_for(volatile int* flag) {
    while (*flag == 0) {}
}
