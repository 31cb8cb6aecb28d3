// One thread's failure ends the launch while the others wait at a barrier.
// launch: --grid 4 --block 96 in=range:96
// fault: assert
#include <assert.h>

__global__ void checked(int* in) {
    assert(in[threadIdx.x] != 70);  // <- here
    __syncthreads();
    if (blockIdx.x == 9) in[threadIdx.x] = 0;
}
