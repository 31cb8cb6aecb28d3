// A grid past 65,535 blocks in x may have rows too, and its blocks may use shared memory.
// launch: --grid 65540,2 --block 2 out=zeros:131080
// expect: out[i] = i
__global__ void number(int* out) {
    __shared__ int block;
    if (threadIdx.x == 1) block = blockIdx.y * gridDim.x + blockIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) out[block] = block;
}
