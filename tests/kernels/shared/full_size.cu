// A block may use 48 KiB of static shared memory.
// launch: --grid 2 --block 256 out=zeros:512
// expect: out[i] = 12287 - i % 256 * 48
__global__ void fill(int* out) {
    __shared__ int cells[12288];
    for (int i = threadIdx.x; i < 12288; i += blockDim.x) cells[i] = i;
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = cells[12287 - threadIdx.x * 48];
}
