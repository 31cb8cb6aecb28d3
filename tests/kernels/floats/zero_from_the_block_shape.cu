// In a block of one row, `threadIdx.y` is a zero that a driver can see. It still counts as a term
// and as a factor: 0 + -0 is +0, and 0 * -3 is -0.
// launch: --grid 1 --block 2 x=[2147483648,3225419776] out=zeros:2
// expect: out=[0, 0x80000000]
__global__ void zeros(const unsigned* x, unsigned* out) {
    float zero = threadIdx.y, other = __uint_as_float(x[threadIdx.x]);
    out[threadIdx.x] = __float_as_uint(threadIdx.x == 0 ? zero + other : zero * other);
}
