// Each address mode, with and without filtering and normalised coordinates. A weight has 8 bits.
// nvrtc: has no member "Texture"
// launch: --grid 16 --block 6 texels=[10,20,40,80] at=[-1.3,-0.3,0.05,0.4,0.93,1.2] out=zeros:96
// expect: out=[10, 10, 10, 20, 80, 80, 10, 10, 10, 20, 80, 80, 10, 10, 10, 20, 80, 80, -7, -7, 10,
//   20, 80, -7, 10, 10, 10, 22.03125, 80, 80, 10, 10, 10, 22.03125, 80, 80, 10, 10, 10, 22.03125,
//   80, 80, -7, -7, 4.88671875, 22.03125, 60.96875, -7, 40, 40, 10, 20, 80, 10, 10, 10, 10, 20, 80,
//   80, 40, 20, 10, 20, 80, 80, -7, -7, 10, 20, 80, -7, 52.03125, 52.03125, 31.0546875, 22.03125,
//   64.6875, 13.0078125, 10, 10, 10, 22.03125, 80, 80, 52.03125, 16.9921875, 10, 22.03125, 80,
//   67.96875, -7, -7, 4.88671875, 22.03125, 60.96875, -7]
#include "included/describe.h"

__global__ void sample(float* texels, const float* at, float* out) {
    bool linear = blockIdx.x & 4, normalized = blockIdx.x & 8;
    auto mode = cudaTextureAddressMode(blockIdx.x % 4);
    __lib::Texture line = describe(texels, 1, {4, 1, 1}, sampler(mode, linear, normalized));
    float x = at[threadIdx.x] * (normalized ? 1 : 4);
    out[blockIdx.x * 6 + threadIdx.x] = tex1D<float>(object(line), x);
}
