// `half2` loads, computes and converts two numbers at a time.
// launch: --grid 1 --block 2 in=[1,2,-3,8] out=zeros:2 larger=zeros:2
// expect: out=[6, 1.5, 66, 9.5]
// expect: larger=[2, 8]
#include <cuda_fp16.h>

__global__ void pairs(const half* in, float2* out, float* larger) {
    half2 v = reinterpret_cast<const half2*>(in)[threadIdx.x];
    out[threadIdx.x] = __half22float2(__lowhigh2highlow(v * v + __floats2half2_rn(0.5f, 2.0f)));
    larger[threadIdx.x] = __hmax(v.x, __high2half(v));
}
