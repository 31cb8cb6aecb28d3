// Counting and reversing bits, with zero as a special case.
// launch: --grid 1 --block 4 in=[0,1,2147483648,15790080] out=zeros:28
// expect: out=[0, 32, 0, 0, 0, 64, 0, 1, 31, 1, 2147483648, 1, 43, 21, 1, 0, 32, 1, 1, 12, 52, 8,
//   8, 13, 986880, 8, 20, 33]
__global__ void bits(const unsigned* in, unsigned* out) {
    unsigned x = in[threadIdx.x];
    unsigned long long wide = (unsigned long long)x << 20;
    out += 7 * threadIdx.x;
    out[0] = __popc(x), out[1] = __clz(x), out[2] = __ffs(x), out[3] = __brev(x);
    out[4] = __popcll(wide), out[5] = __clzll(wide), out[6] = __ffsll(wide);
}
