// Sums a vector. Each block of 256 threads adds up its part in shared memory, and
// then adds that to the total.
//
// launch: --grid 4 --block 256 values=range:1000 total=zeros:1 n=1000
// expect: total=[499500]
constexpr int BLOCK = 256;

__global__ void sum(const float* values, float* total, int n) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    partial[t] = i < n ? values[i] : 0.0f;
    __syncthreads();

    for (int half = BLOCK / 2; half > 0; half /= 2) {
        if (t < half) partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0) atomicAdd(total, partial[0]);
}
