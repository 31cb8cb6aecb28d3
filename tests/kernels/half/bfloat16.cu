// bfloat16 keeps 8 bits and the range of a float.
// launch: --grid 1 --block 4 in=[257,259,1e38,-0.75] out=zeros:4
// expect: out=[256, 1024, 260, 1040, 9.969209968386869e37, inf, -0.75, -3]
#include <cuda_bf16.h>

__global__ void brain(const float* in, float2* out) {
    __nv_bfloat162 v = __float2bfloat162_rn(in[threadIdx.x]);
    v.y *= nv_bfloat16(4);
    out[threadIdx.x] = __bfloat1622float2(v);
}
