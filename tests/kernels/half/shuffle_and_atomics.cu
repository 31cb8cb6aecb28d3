// Halves cross lanes, and neighbours in one word are updated atomically.
// launch: --grid 2 --block 32 totals=zeros:4
// expect: totals=[32, 32, 64, 128]
#include <cuda_fp16.h>

__global__ void totals(half* totals) {
    atomicAdd(&totals[threadIdx.x % 2], __float2half(1));
    half2 v = make_half2(1, 2);
    for (int distance = 16; distance > 0; distance /= 2) v += __shfl_xor_sync(~0u, v, distance);
    if (threadIdx.x == 0) atomicAdd((half2*)totals + 1, v);
}
