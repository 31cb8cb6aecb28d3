// Conversions to `half` in each mode, as bits: inexact, past the largest, and below the smallest.
// launch: --grid 1 --block 4 in=[0.1,-0.1,1e6,1e-10] out=zeros:4
// expect: out=[0x2e66, 0x2e66, 0x2e67, 0x2e66,  0xae66, 0xae66, 0xae66, 0xae67,
//              0x7c00, 0x7bff, 0x7c00, 0x7bff,  0, 0, 1, 0]
#include <cuda_fp16.h>

__global__ void modes(const float* in, ushort4* out) {
    float x = in[threadIdx.x];
    out[threadIdx.x] = {__half_as_ushort(__float2half_rn(x)), __half_as_ushort(__float2half_rz(x)),
                        __half_as_ushort(__float2half_ru(x)), __half_as_ushort(__float2half_rd(x))};
}
