// A retry loop builds an operation that the hardware lacks, and stays on the vector path.
// launch: --grid 4 --block 60 best=[-1000]
// expect: best=[25]
__device__ float atomic_max(float* address, float value) {
    int* bits = (int*)address;
    int old = *bits, assumed;
    do {
        assumed = old;
        old = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
    } while (assumed != old);
    return __int_as_float(old);
}

__global__ void largest(float* best) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomic_max(best, (i * 37 % 101) * 0.5f - 25);
}
