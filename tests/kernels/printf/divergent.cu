// Only the threads that reach printf print, and a barrier orders their lines.
// launch: --grid 2 --block 100
// prints: first from 77
// prints: round 0 from 3
// prints: round 1 from 3
#include <stdio.h>

__global__ void show() {
    if (blockIdx.x == 0) return;
    if (threadIdx.x == 77) printf("first from %u\n", threadIdx.x);
    __syncthreads();
    for (int round = 0; threadIdx.x == 3 && round < 2; round++) {
        printf("round %d ", round);
        printf("from %u\n", threadIdx.x);
    }
}
