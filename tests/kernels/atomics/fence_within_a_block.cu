// The last thread of a block to arrive sees what the others wrote before their fences.
// launch: --grid 3 --block 70 parts=zeros:210 totals=zeros:3
// expect: totals=[2415 x 3]
__global__ void sum(int* parts, int* totals) {
    __shared__ int arrived;
    if (threadIdx.x == 0) arrived = 0;
    __syncthreads();
    int* own = parts + blockIdx.x * blockDim.x;
    own[threadIdx.x] = threadIdx.x;
    __threadfence_block();
    if (atomicAdd(&arrived, 1) != blockDim.x - 1) return;
    __threadfence_block();
    for (int k = 0; k < blockDim.x; k++) totals[blockIdx.x] += own[k];
}
