// The block meets at every level of a recursion.
// launch: --grid 1 --block 64 out=zeros:1
// refused: recursion
// expect: out=[2016]
// path: scalar
__device__ void fold(int* cells, int width) {
    if (width < 64) fold(cells, 2 * width);
    __syncthreads();
    if (threadIdx.x < width / 2) cells[threadIdx.x] += cells[threadIdx.x + width / 2];
}

__global__ void sum(int* out) {
    __shared__ int cells[64];
    cells[threadIdx.x] = threadIdx.x;
    fold(cells, 2);
    if (threadIdx.x == 0) *out = cells[0];
}
