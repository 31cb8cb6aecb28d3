// NDEBUG removes assertions.
// launch: -DNDEBUG --grid 1 --block 4 out=zeros:4
// expect: out=[1 x 4]
#include <assert.h>

__global__ void unchecked(int* out) {
    assert(out == nullptr);
    out[threadIdx.x] = 1;
}
