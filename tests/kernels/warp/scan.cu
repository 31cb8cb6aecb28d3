// An inclusive scan in each warp.
// launch: --grid 1 --block 96 out=zeros:96
// expect: out[i] = (i + i / 32 * 32) * (i % 32 + 1) / 2
__global__ void scan(int* out) {
    int value = threadIdx.x;
#pragma unroll
    for (int offset = 1; offset < 32; offset <<= 1) {
        int below = __shfl_up_sync(0xffffffff, value, offset);
        if ((threadIdx.x & 31) >= offset) value += below;
    }
    out[threadIdx.x] = value;
}
