// An assertion fails the launch only if some thread finds it false.
// launch: --grid 3 --block 50 out=zeros:150 limit=150
// expect: out[i] = i
// launch: --grid 3 --block 50 out=zeros:150 limit=149
// fault: assert
#include <assert.h>

__global__ void checked(int* out, int limit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(i >= 0);
    assert(i < limit && "index out of range");  // <- here
    out[i] = i;
}
