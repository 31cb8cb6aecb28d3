// Each half of the warp runs an operation of its own, under its own mask.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = i % 32 < 16 ? i ^ 3 : 0xaaaa0000
__global__ void halves(unsigned* out) {
    unsigned t = threadIdx.x;
    if (t % 32 < 16) {
        out[t] = __shfl_xor_sync(0x0000ffff, t, 3);
    } else {
        out[t] = __ballot_sync(0xffff0000, t & 1);
    }
}
