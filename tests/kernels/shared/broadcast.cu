// One thread sets a shared scalar, and each block has its own.
// launch: --grid 20 --block 50 out=zeros:1000
// expect: out[i] = i / 50 * (i / 50)
__global__ void broadcast(int* out) {
    __shared__ int value;
    if (threadIdx.x == 17) value = blockIdx.x * blockIdx.x;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
