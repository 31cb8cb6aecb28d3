// The whole body, barrier included, stands under the bounds check.
// launch: --grid 2 --block 64 out=zeros:128 n=100
// expect: out[i] = i < 100 ? i ^ 1 : 0
__global__ void swap_pairs(int* out, int n) {
    __shared__ int cells[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        cells[threadIdx.x] = i;
        __syncthreads();
        out[i] = cells[threadIdx.x ^ 1];
    }
}
