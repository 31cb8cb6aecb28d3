// A false assertion on a path that no thread takes is harmless.
// launch: --grid 1 --block 37 in=range:37 out=zeros:37
// expect: out[i] = 2 * i
#include <cassert>

__global__ void checked(const int* in, int* out) {
    assert(threadIdx.x < 37);
    if (in[threadIdx.x] < 0) assert(false);
    out[threadIdx.x] = 2 * in[threadIdx.x];
}
