// Only the lanes in the mask take part in a shuffle inside a divergent branch.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = i % 32 < 16 ? i / 32 * 512 + 120 : -1
__global__ void half_sum(int* out) {
    int t = threadIdx.x, value = -1;
    if (t % 32 < 16) {
        value = t;
        for (int mask = 8; mask; mask >>= 1) value += __shfl_xor_sync(0x0000ffff, value, mask);
    }
    out[t] = value;
}
