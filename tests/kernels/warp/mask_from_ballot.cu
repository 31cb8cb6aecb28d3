// A ballot before the branch gives the mask for a shuffle inside it.
// launch: --grid 1 --block 96 out=zeros:96
// expect: out[i] = i % 5 == 3 ? (i < 32 ? 3 : i < 64 ? 33 : 68) : 0
__global__ void leader(int* out) {
    int t = threadIdx.x;
    unsigned mask = __ballot_sync(0xffffffff, t % 5 == 3);
    if (t % 5 == 3) out[t] = __shfl_sync(mask, t, __ffs(mask) - 1);
}
