// Sums in which a subnormal term or result counts, or only just does not. The bits are NumPy's.
// launch: --grid 1 --block 10 out=zeros:10
//   a=[1,2147483648,8388609,201326592,209715200,268435455,268435456,268435457,1065353216,8388607]
//   b=[2,2147483648,2155872256,2155872255,2155872255,2415919102,2155872255,2415919104,1,0]
// expect: out=[0x3, 0x80000000, 0x1, 0xbfffffe, 0xc7fffff, 0x4000000, 0x10000000, 0x4800000, 0x3f800000, 0x7fffff]
__global__ void add(const unsigned* a, const unsigned* b, unsigned* out) {
    int i = threadIdx.x;
    out[i] = __float_as_uint(__uint_as_float(a[i]) + __uint_as_float(b[i]));
}
