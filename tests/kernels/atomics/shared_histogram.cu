// Lanes that hit the same shared bin are all counted.
// launch: --grid 3 --block 70 in=zeros:1000 bins=zeros:16 n=1000
// given: in[i] = i * i / 7 % 256
// expect: bins=[108, 54, 78, 55, 74, 54, 58, 45, 73, 71, 57, 53, 65, 37, 73, 45]
__global__ void histogram(const unsigned char* in, unsigned* bins, int n) {
    __shared__ unsigned counts[16];
    if (threadIdx.x < 16) counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        atomicAdd(&counts[in[i] / 16], 1);
    __syncthreads();
    if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
