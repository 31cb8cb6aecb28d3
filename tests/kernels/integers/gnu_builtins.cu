// GCC's built-in functions on bits.
// nvrtc: identifier "__builtin_clz" is undefined
// launch: --grid 1 --block 1 x=40 out=zeros:4
// expect: out=[26, 3, 2, 0x28000000]
__global__ void bits(unsigned x, unsigned* out) {
    out[0] = __builtin_clz(x);
    out[1] = __builtin_ctzll(x);
    out[2] = __builtin_popcount(x);
    out[3] = __builtin_bswap32(x);
}
