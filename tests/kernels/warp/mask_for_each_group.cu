// Groups of eight lanes run the same vote, each under its own mask.
// launch: --grid 1 --block 64 out=zeros:64
// expect: out[i] = 0x11 << i % 32 / 8 * 8
__global__ void groups(unsigned* out) {
    unsigned mask = 0xffu << (threadIdx.x & 24);
    out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 4 == 0) & mask;
}
