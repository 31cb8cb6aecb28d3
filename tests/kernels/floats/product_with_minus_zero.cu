// A product with a literal -0 has a sign, and is NaN for an infinite factor.
// launch: --grid 1 --block 3 x=[2,-2,inf] out=zeros:3
// expect: out=[-1, 1, 0]
__global__ void signs(const float* x, int* out) {
    float product = x[threadIdx.x] * -0.0f;
    out[threadIdx.x] = isnan(product) ? 0 : signbit(product) ? -1 : 1;
}
