// Threads leave a grid-stride loop at different rounds while the others meet inside it.
// launch: --grid 1 --block 64 out=zeros:150 n=150
// expect: out[i] = i ^ 1
__global__ void swap_pairs(int* out, int n) {
    __shared__ int cells[64];
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        cells[threadIdx.x] = i;
        __syncthreads();
        out[i] = cells[threadIdx.x ^ 1];
        __syncthreads();
    }
}
