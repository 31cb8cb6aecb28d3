// A function for both sides takes its device branch, and host constants are visible.
// launch: --grid 1 --block 2 out=zeros:2
// expect: out=[5, 7.5]
#include <iostream>

const int OFFSET = 2;
static constexpr float SCALE = 2.5f;

__host__ __device__ __forceinline__ float scaled(int n) {
#ifdef __CUDA_ARCH__
    return (n + OFFSET) * SCALE;
#else
    std::cout << "on the host";
    return 0;
#endif
}

__global__ void apply(float* out) { out[threadIdx.x] = scaled(threadIdx.x); }
