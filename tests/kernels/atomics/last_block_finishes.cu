// The last block to finish sees what every other block wrote before its fence.
// launch: --grid 12 --block 32 partial=zeros:12 total=zeros:1
// refused: fence
// expect: total=[506]
__device__ unsigned finished = 0;

__global__ void sum(volatile int* partial, int* total) {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = blockIdx.x * blockIdx.x;
        __threadfence();
        last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
}
