// Warps that take different arms meet at different barriers.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = i < 32 ? -(i + 32) : i - 32
// path: scalar
// finds: barrier
__global__ void trade(int* out) {
    __shared__ int cells[64];
    int t = threadIdx.x;
    if (t < 32) {
        cells[t] = t;
        __syncthreads();
        out[t] = cells[t + 32];
    } else {
        cells[t] = -t;
        __syncthreads();
        out[t] = cells[t - 32];
    }
}
