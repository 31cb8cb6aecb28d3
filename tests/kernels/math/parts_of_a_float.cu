// Functions that take a float apart, some through pointers to locals.
// launch: --grid 1 --block 3 in=[10.75,-0.375,96] out=zeros:18
// expect: out=[0.671875, 4, 0.75, 10, 86, 0.75, -0.75, -1, -0.375, 0, -3, -0.375, 0.75, 7, 0, 96,
//   768, 1]
__global__ void parts(const float* in, float* out) {
    float x = in[threadIdx.x], whole;
    int exponent;
    out += 6 * threadIdx.x;
    out[0] = frexpf(x, &exponent), out[1] = exponent;
    out[2] = modff(x, &whole), out[3] = whole;
    out[4] = ldexpf(x, 3), out[5] = fmodf(x, 2.5f);
}
