// 8-bit floats round to nearest even. They saturate unless asked not to, and e4m3 has no infinity.
// launch: --grid 1 --block 6 in=[1,-0.4375,17,0.001,1000,1e6] bits=zeros:6 back=zeros:6
// expect: bits=[0x38, 0x3c, 0x38, 0x3c, 0xae, 0xb7, 0xae, 0xb7, 0x58, 0x4c, 0x58, 0x4c,
//   0x01, 0x14, 0x01, 0x14, 0x7e, 0x64, 0x7f, 0x64, 0x7e, 0x7b, 0x7f, 0x7c]
// expect: back=[1, 1, -0.4375, 0, 16, 16, 0.001953125, 0, 448, 127, 448, 127]
#include <cuda_fp8.h>

__global__ void convert(const float* in, uchar4* bits, float2* back) {
    float x = in[threadIdx.x];
    __nv_fp8_e4m3 small(x);
    bits[threadIdx.x] = {small.__x, __nv_fp8_e5m2(x).__x,
                         __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E4M3),
                         __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2)};
    back[threadIdx.x] = {float4(__nv_fp8x4_e4m3(float4{0, 0, x, 0})).z, (float)(signed char)small};
}
