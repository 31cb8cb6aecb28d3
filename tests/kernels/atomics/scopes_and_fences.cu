// The block and system scopes, and each fence.
// launch: --grid 3 --block 40 by_block=zeros:3 total=zeros:1
// refused: fence
// expect: by_block=[40, 40, 40]
// expect: total=[240]
__global__ void count(int* by_block, int* total) {
    atomicAdd_block(&by_block[blockIdx.x], 1);
    __threadfence_block();
    __threadfence();
    atomicAdd_system(total, 2);
    __threadfence_system();
}
