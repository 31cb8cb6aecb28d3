// Large frames overflow the stack too, and a call through a pointer keeps its line.
// launch: --grid 1 --block 1 out=zeros:1
// refused: recursion
// fault: stack overflow
// path: scalar
__device__ int dive(int* above, int n);
__device__ int (*next)(int*, int) = dive;

__device__ int dive(int* above, int n) {
    int row[2000];
    row[n % 2000] = above[0];
    return next(row, n + 1) + row[n % 2000];  // <- here
}

__global__ void deep(int* out) { *out = dive(out, 0); }
