// NaN is unordered, so a comparison and its opposite are both false.
// launch: --grid 1 --block 3 a=[0,1,-1] zero=0 out=zeros:3 picked=zeros:6
// expect: out=[28, 34, 37]
// expect: picked=[2, 2, -inf, 2, inf, 2]
#include <math.h>

__global__ void compare(const float* a, float zero, int* out, float* picked) {
    int t = threadIdx.x;
    float x = a[t] / zero;
    out[t] = (x < 1) | (x >= 1) << 1 | !(x > 1) << 2 | (x != x) << 3 | (isnan(x) ? 16 : 0) |
             (isinf(x) ? 32 : 0) | (isfinite(x) ? 64 : 0);
    picked[t] = fminf(x, 2);
    picked[3 + t] = fmaxf(2, x);
}
