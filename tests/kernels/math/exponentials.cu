// Exponentials and logarithms of floats.
// launch: --grid 1 --block 3 in=[0.1,1.5,20] out=zeros:21
// expect: out=[1.105171, 0.93303299, 0.10517092, -2.3025851, -3.321928, -1, 0.095310181, 4.481689,
//   0.35355338, 3.481689, 0.4054651, 0.58496249, 0.17609125, 0.91629076, 485165184, 9.5367432e-07,
//   485165184, 2.9957323, 4.321928, 1.30103, 3.0445225]
// tolerance: 1e-6
#include <math.h>

__global__ void evaluate(const float* in, float* out) {
    float x = in[threadIdx.x];
    out += 7 * threadIdx.x;
    out[0] = expf(x), out[1] = exp2f(-x), out[2] = expm1f(x);
    out[3] = logf(x), out[4] = log2f(x), out[5] = log10f(x), out[6] = log1pf(x);
}
