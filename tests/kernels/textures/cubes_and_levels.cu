// A direction picks a face of a cubemap. A level of detail, or a gradient, blends two mip levels.
// nvrtc: has no member "Texture"
// launch: --grid 1 --block 6 texels=range:24 faces=zeros:6 levels=zeros:6 slopes=zeros:6
//   directions=[1,0.5,-0.5,-1,0.5,-0.5,0.5,1,-0.5,0.5,-1,-0.5,0.5,-0.5,1,0.5,-0.5,-1]
// expect: faces=[1, 4, 9, 15, 19, 22]
// expect: levels=[3, 3.25, 4.5, 5.375, 6, 6]
// expect: slopes=[3, 3, 3, 5, 6, 6]
#include "included/describe.h"

__global__ void sample(float* texels, float3* directions, float* faces, float* levels,
                       float* slopes) {
    int t = threadIdx.x;
    cudaTextureDesc how = sampler(cudaAddressModeClamp, false, true);
    __lib::Texture cube = describe(texels, 1, {2, 2, 6}, how);
    faces[t] = texCubemap<float>(object(cube), directions[t].x, directions[t].y, directions[t].z);

    how.mipmapFilterMode = cudaFilterModeLinear, how.maxMipmapLevelClamp = 9;
    __lib::Texture mipmap[] = {describe(texels, 1, {4, 1, 1}, how, 3),
                               describe(texels + 4, 1, {2, 1, 1}, how, 3),
                               describe(texels + 6, 1, {1, 1, 1}, how, 3)};
    levels[t] = tex1DLod<float>(object(*mipmap), 0.8f, 0.625f * t - 0.5f);
    slopes[t] = tex1DGrad<float>(object(*mipmap), 0.8f, 0, (1 << t) / 16.0f);
}
