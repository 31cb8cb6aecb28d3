// Integers read as they are or as fractions, sRGB and half floats. Linear memory reads 0 outside.
// nvrtc: has no member "Texture"
// launch: --grid 1 --block 3 bytes=[0,5,128,255,51,102,204,17] shorts=[-32768,16384,-100,32767]
//   halves=[15872,49152] reals=zeros:27 whole=zeros:6
// expect: reals=[0, 0.01960784, 0.5019608, 1, 0.001517635, 1, -1, 0.5000153, 1.5, 0.2, 0.4, 0.8,
//   0.06666667, 0.1328683, 0.06666667, -0.003051851, 1, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0]
// expect: whole=[128, -32768, 204, -100, 0, 0]
// tolerance: 1e-6
#include "included/describe.h"

__global__ void fetch(unsigned char* bytes, short* shorts, ushort* halves, float* reals,
                      int* whole) {
    int t = threadIdx.x;
    reals += 9 * t, whole += 2 * t;
    __lib::Texture pixels = describe(bytes, 4, {2, 1, 1}), pairs = describe(shorts, 2, {2, 1, 1});
    whole[0] = tex1Dfetch<uchar4>(object(pixels), t).z;
    whole[1] = tex1Dfetch<int2>(object(pairs), t).x;

    pixels.sampler.readMode = pairs.sampler.readMode = cudaReadModeNormalizedFloat;
    float4 color = tex1Dfetch<float4>(object(pixels), t);
    reals[0] = color.x, reals[1] = color.y, reals[2] = color.z, reals[3] = color.w;
    pixels.sampler.sRGB = 1;
    color = tex1Dfetch<float4>(object(pixels), t);
    reals[4] = color.y, reals[5] = color.w;
    float2 pair = tex1Dfetch<float2>(object(pairs), t);
    reals[6] = pair.x, reals[7] = pair.y;

    __lib::Texture narrow = describe(halves, 1, {2, 1, 1});
    narrow.kind = cudaChannelFormatKindFloat;
    reals[8] = tex1Dfetch<float>(object(narrow), t);
}
