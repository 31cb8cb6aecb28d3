// Each rounding function treats halves in its own way.
// launch: --grid 1 --block 6 in=[-2.5,-0.7,0.49999997,0.5,1.5,2.5] out=zeros:30 ints=zeros:24
// expect: out=[-3, -1, 0, 0, 1, 2, -2, 0, 1, 1, 2, 3, -2, 0, 0, 0, 1, 2, -2, -1, 0, 0, 2, 2, -3,
//   -1, 0, 1, 2, 3]
// expect: ints=[-3, -1, 0, 0, 1, 2, -2, 0, 1, 1, 2, 3, -2, 0, 0, 0, 1, 2, -2, -1, 0, 0, 2, 2]
#include <math.h>

__global__ void round_all(const float* in, float* out, int* ints) {
    int t = threadIdx.x;
    float x = in[t];
    out[t] = floorf(x), out[6 + t] = ceilf(x), out[12 + t] = truncf(x);
    out[18 + t] = rintf(x), out[24 + t] = roundf(x);
    ints[t] = __float2int_rd(x), ints[6 + t] = __float2int_ru(x);
    ints[12 + t] = __float2int_rz(x), ints[18 + t] = __float2int_rn(x);
}
