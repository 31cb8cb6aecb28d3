// `half` and `nv_bfloat16` convert to each other explicitly, rounding to the nearest.
// launch: --grid 1 --block 1 out=zeros:3 x=1.01171875
// expect: out=[1.015625, 1.015625, inf]
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void convert(float* out, float x) {
    nv_bfloat16 coarse(__float2half(x));
    out[0] = coarse;
    out[1] = static_cast<half>(coarse);
    out[2] = half(__float2bfloat16(1e6f * x));
}
