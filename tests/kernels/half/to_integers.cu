// Conversions from `half` saturate at the integer's own width.
// launch: --grid 1 --block 4 in=[2.5,-2.5,40000,-1] out=zeros:4
// expect: out=[2, 2, 2, 2,  -2, -3, -2, 0,  40000, 40000, 32767, 40000,  -1, -1, -1, 0]
#include <cuda_fp16.h>

__global__ void integers(const half* in, int4* out) {
    half h = in[threadIdx.x];
    out[threadIdx.x] = {__half2int_rn(h), __half2int_rd(h), (short)h, __half2ushort_rz(h)};
}
