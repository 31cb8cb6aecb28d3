// The active lanes elect a leader that reserves a slot for each of them.
// launch: --grid 3 --block 70 count=zeros:1 slots=zeros:80
// expect: count=[70]
// expect: slots=[1 x 70, 0 x 10]
__device__ int reserve(int* counter) {
    unsigned active = __activemask();
    int lane = threadIdx.x % 32, leader = __ffs(active) - 1, first = 0;
    if (lane == leader) first = atomicAdd(counter, __popc(active));
    return __shfl_sync(active, first, leader) + __popc(active & ((1u << lane) - 1));
}

__global__ void filter(int* count, int* slots) {
    if ((blockIdx.x * blockDim.x + threadIdx.x) % 3 == 0) slots[reserve(count)] += 1;
}
