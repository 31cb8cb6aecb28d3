// The lanes of a warp print in ascending order.
// launch: --grid 1 --block 3
// prints: hello from thread 0
// prints: hello from thread 1
// prints: hello from thread 2
#include <stdio.h>

__global__ void hello() { printf("hello from thread %d\n", threadIdx.x); }
