// Arguments outside a function's domain give NaN or an infinity.
// launch: --grid 1 --block 1 zero=0 out=zeros:6
// expect: out=[-inf, nan, nan, inf, nan, nan]
__global__ void domain(float zero, float* out) {
    out[0] = logf(zero), out[1] = logf(zero - 1), out[2] = sqrtf(zero - 1);
    out[3] = rsqrtf(zero), out[4] = acosf(zero + 2), out[5] = sinf(1 / zero);
}
