// A file's own atomicAdd for old GPUs stands behind __CUDA_ARCH__, and is used only there.
// launch: --grid 3 --block 50 total=zeros:1
// refused: wide atomics
// expect: total=[1837.5]
// launch: -arch=sm_52 --grid 3 --block 50 total=zeros:1
// refused: wide atomics
// expect: total=[1837.5]
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* address, double value) {
    unsigned long long* bits = (unsigned long long*)address;
    unsigned long long old = *bits, assumed;
    do {
        assumed = old;
        old = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
    } while (assumed != old);
    return __longlong_as_double(old);
}
#endif

__global__ void add(double* total) { atomicAdd(total, threadIdx.x * 0.5); }
