// Recursion without end overflows the thread's stack.
// launch: --grid 1 --block 2 out=zeros:2 depth=100000000
// refused: recursion
// fault: stack overflow
// path: scalar
__device__ int dive(int n) { return n == 0 ? 1 : dive(n - 1) % 7 + dive(n / 2); }  // <- here

__global__ void deep(int* out, int depth) { out[threadIdx.x] = dive(depth); }
