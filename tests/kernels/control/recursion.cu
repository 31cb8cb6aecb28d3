// Recursion to a different depth in each thread.
// launch: --grid 1 --block 12 out=zeros:12
// refused: recursion
// expect: out=[0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
// path: scalar
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void each(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x); }
