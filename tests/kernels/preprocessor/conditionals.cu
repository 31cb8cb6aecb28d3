// Conditions see -D, nvcc's own macros and C's arithmetic, and skipped text need not be valid.
// launch: -DLEVEL=3 -D FLAG --grid 1 --block 1 out=zeros:4
// expect: out=[3, 1, 800, 15]
__global__ void configured(int* out) {
#if LEVEL > 5 || UNDEFINED
#error not taken
#elif defined FLAG && !defined(OTHER) && (LEVEL << 1) % 4 == 2 && -1 > 0u
    out[0] = LEVEL, out[1] = FLAG;
#else
    this is @ not C++
#endif
#if defined(__CUDACC__) && __cplusplus >= 201103L
    out[2] = __CUDA_ARCH__;
#endif
    out[3] = __LINE__;
#undef FLAG
#ifdef FLAG
    out[0] = -1;
#endif
}
