// One thread of each block takes a lock that is built on atomicExch.
// launch: --grid 30 --block 8 state=zeros:1 total=zeros:1
// refused: waiting
// expect: total=[435]
// path: scalar
struct Lock {
    int* state;
    __device__ void acquire() { while (atomicExch(state, 1)) {} __threadfence(); }
    __device__ void release() { __threadfence(); atomicExch(state, 0); }
};

__global__ void add(int* state, volatile int* total) {
    Lock lock{state};
    if (threadIdx.x == 0) {
        lock.acquire();
        *total = *total + blockIdx.x;
        lock.release();
    }
}
