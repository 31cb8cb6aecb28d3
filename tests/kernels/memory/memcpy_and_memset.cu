// memcpy and memset work in device code, with constant and varying sizes.
// launch: --grid 1 --block 5 in=range:40 out=zeros:40 bits=zeros:5
// expect: out[i] = i % 8 <= i / 8 ? i : 255
// expect: bits=[0, 0x3f800000, 0x40000000, 0x40400000, 0x40800000]
#include <string.h>

__global__ void copy(const unsigned char* in, unsigned char* out, unsigned* bits) {
    int t = threadIdx.x;
    memset(out + 8 * t, 0xff, 8);
    memcpy(out + 8 * t, in + 8 * t, t + 1);
    float value = t;
    memcpy(&bits[t], &value, sizeof value);
}
