// A barrier under a condition that is loaded from memory, and the same for the whole block.
// launch: --grid 3 --block 36 flags=[1,0,1] out=zeros:108
// expect: out[i] = i / 36 == 1 ? i % 36 : 35 - i % 36
__global__ void maybe_reverse(const int* flags, int* out) {
    __shared__ int cells[36];
    int value = threadIdx.x;
    if (flags[blockIdx.x]) {
        cells[threadIdx.x] = value;
        __syncthreads();
        value = cells[35 - threadIdx.x];
    }
    out[blockIdx.x * 36 + threadIdx.x] = value;
}
