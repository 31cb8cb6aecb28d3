// Recursion that waits at every level overflows each thread's own stack.
// launch: --grid 1 --block 3 out=zeros:3
// refused: recursion
// fault: stack overflow
// path: scalar
__device__ int dive(int n) {
    if (__syncthreads_or(n < 0)) return 0;
    return dive(n + 1) % 7 + n;  // <- here
}

__global__ void deep(int* out) { out[threadIdx.x] = dive(0); }
