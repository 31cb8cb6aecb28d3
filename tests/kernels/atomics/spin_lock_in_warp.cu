// Every thread takes the lock, so lanes of one warp wait for each other.
// launch: --grid 3 --block 40 lock=zeros:1 total=zeros:1
// refused: waiting
// expect: total=[2340]
// path: scalar
__global__ void add(int* lock, volatile int* total) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + threadIdx.x;
    __threadfence();
    atomicExch(lock, 0);
}
