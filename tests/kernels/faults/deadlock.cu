// Half of a warp waits for the other half, which waits at a barrier.
// launch: --grid 1 --block 32 lock=zeros:1
// refused: waiting
// fault: deadlock
// path: scalar
__global__ void stuck(int* lock) {
    while (atomicAdd(lock, 0) != 0) {}
    if (threadIdx.x < 16) __syncwarp();  // <- here
    __syncthreads();
}
