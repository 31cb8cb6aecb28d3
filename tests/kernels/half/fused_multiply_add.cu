// 3 * 683 lies halfway between two halves, so a tiny addend decides. Rounding twice would lose it.
// launch: --grid 1 --block 3 c=[0,0.00000006,-0.00000006] out=zeros:3
// expect: out=[2048, 2050, 2048]
#include <cuda_fp16.h>

__global__ void fused(const float* c, float* out) {
    out[threadIdx.x] = __hfma(__float2half(3), __float2half(683), __float2half(c[threadIdx.x]));
}
