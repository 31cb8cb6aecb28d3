// A barrier for the grid, written by hand. The whole block polls, which lanes do in a plain launch.
//
// launch: --cooperative --grid 12 --block 40 arrived=zeros:1 values=zeros:12 sums=zeros:12
// refused: fence
// expect: sums=[66 x 12]
//
// launch: --grid 1 --block 40 arrived=zeros:1 values=[5] sums=zeros:1
// refused: fence
// expect: sums=[5]
__global__ void all_sum(int* arrived, int* values, int* sums) {
    if (threadIdx.x == 0) {
        values[blockIdx.x] += blockIdx.x;
        __threadfence();
        atomicAdd(arrived, 1);
    }
    while (__syncthreads_or(threadIdx.x == 0 && atomicAdd(arrived, 0) < gridDim.x)) {}
    if (threadIdx.x < gridDim.x) atomicAdd(&sums[blockIdx.x], values[threadIdx.x]);
}
