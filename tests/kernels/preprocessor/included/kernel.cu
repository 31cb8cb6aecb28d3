#include "once.cuh"

__global__ void triple(int* out) { out[threadIdx.x] = scaled(threadIdx.x); }
