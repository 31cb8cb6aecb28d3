// Two functions call each other, and each call has its own locals.
// launch: --grid 2 --block 5 out=zeros:10
// refused: recursion
// expect: out=[0, 2, 4, 6, 14, 12, 36, 20, 82, 30]
// path: scalar
__device__ void odd(int n, int* total);

__device__ void even(int n, int* total) {
    int below[2] = {0, n};
    if (n > 0) odd(n - 1, &below[n & 1]);
    *total += 2 * below[0] + below[1];
}

__device__ void odd(int n, int* total) {
    int below = 1;
    if (n > 0) even(n - 1, &below);
    *total += below;
}

__global__ void each(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    even(i, out + i);
}
