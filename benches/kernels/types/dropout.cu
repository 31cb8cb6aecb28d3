// Drops values by a counter-based generator that works in 64-bit integers.
#include <stdint.h>

__device__ uint64_t mix64(uint64_t z)
{
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9UL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebUL;
    return z ^ (z >> 31);
}

__global__ void dropout(const float *x, float *y, int64_t n, uint64_t seed, float rate)
{
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        uint32_t bits = mix64(seed + i * 0x9e3779b97f4a7c15UL) >> 40;
        y[i] = bits * (1.0f / 16777216.0f) < rate ? 0.0f : x[i] / (1.0f - rate);
    }
}
