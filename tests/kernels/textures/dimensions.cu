// Filtering in two and three dimensions and within a layer, and gathering, of an object in memory.
// nvrtc: has no member "Texture"
// launch: --grid 1 --block 4 out=zeros:28
// expect: out=[1.25, 1.25, 1.25, -7, 16, 0, -7, 18.125, 77.375, 255.125, 16, 25, 1, 0, 52, 208,
//   364, 100, 121, 49, 36, 89.25, 341.25, 425.25, 121, -7, -7, 49]
#include "included/describe.h"

__device__ float squares[24];
__device__ __lib::Texture volume =
    describe(squares, 1, {4, 3, 2}, sampler(cudaAddressModeBorder, true, false));

__global__ void sample(float* out) {
    int t = threadIdx.x;
    for (int i = t; i < 24; i += 4) squares[i] = i * i;
    __syncthreads();
    float x = 0.25f + 1.125f * t, y = 0.75f + 0.5f * t, z = 0.5f + 0.25f * t;
    out += 7 * t;
    out[0] = tex2D<float>(object(volume), x, y);
    tex3D(out + 1, object(volume), x, y, z);
    out[2] = tex2DLayered<float>(object(volume), x, y, t);
    float4 four = tex2Dgather<float4>(object(volume), x, y);
    out[3] = four.x, out[4] = four.y, out[5] = four.z, out[6] = four.w;
}
