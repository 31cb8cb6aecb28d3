// A retired texture reference gives its own type, or floats if it reads fractions.
// nvrtc: has no member "Texture"
// launch: --grid 1 --block 4 whole=zeros:4 reals=zeros:4
// expect: whole=[0, 51, 102, 255]
// expect: reals=[0, 0.2, 0.4, 1]
#include "included/describe.h"

__device__ unsigned char bytes[] = {0, 51, 102, 255};
__device__ __lib::Texture line = describe(bytes, 1, {4, 1, 1});
__device__ __lib::Texture square =
    describe(bytes, 1, {2, 2, 1}, {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat});

texture<unsigned char> as_stored{line};
texture<unsigned char, cudaTextureType2D, cudaReadModeNormalizedFloat> as_fractions{square};

__global__ void fetch(int* whole, float* reals) {
    int t = threadIdx.x;
    whole[t] = tex1Dfetch(as_stored, t);
    reals[t] = tex2D(as_fractions, t % 2, t / 2);
}
