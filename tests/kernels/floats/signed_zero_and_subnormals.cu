// The sign of zero is kept. So are subnormal values.
// launch: --grid 1 --block 1 zero=0 tiny=1 out=zeros:6
// expect: out=[2147483648, 0, 0, 3221225472, 0, 981467136]
// launch: --grid 1 --block 1 zero=0 tiny=1e-38 out=zeros:6
// expect: out=[2147483648, 0, 0, 3221225472, 0, 6969]
// launch: --fmad=false --grid 1 --block 1 zero=0 tiny=1e-38 out=zeros:6
// expect: out=[2147483648, 0, 0, 3221225472, 0, 6969]
__global__ void edges(float zero, float tiny, unsigned* out) {
    out[0] = __float_as_uint(-zero);
    out[1] = __float_as_uint(0.0f - zero);
    out[2] = __float_as_uint(-zero + 0.0f);
    out[3] = __float_as_uint(copysignf(2, -zero));
    out[4] = __float_as_uint(fabsf(-zero));
    out[5] = __float_as_uint(tiny / 1024);
}
