// A double-precision multiply-add toward zero, up and down, against exact fractions.
// launch: --grid 1 --block 8 --fmad=false out=zeros:8
//   a=[0.1,0.1,1.5,1e-200,1e-160,1e300,3,1e200] b=[0.3,10,2,-1e-200,1.1e-160,1e300,4,2e108]
//   c=[0.7,-1,1e-300,1,5e-324,-1,5,-1.7e308]
// expect: out=[0.7299999999999999, 0.73, 0.7299999999999999, 5.551115123125783e-17,
//   5.551115123125783e-17, 5.551115123125783e-17, 3, 3.0000000000000004, 3, 0.9999999999999999, 1,
//   0.9999999999999999, 1.1003e-320, 1.101e-320, 1.1003e-320, 1.7976931348623157e308, inf,
//   1.7976931348623157e308, 17, 17, 17, 3.0000000000000003e307, 3.000000000000001e307,
//   3.0000000000000003e307]
__global__ void fused(const double* a, const double* b, const double* c, double3* out) {
    double x = a[threadIdx.x], y = b[threadIdx.x], z = c[threadIdx.x];
    out[threadIdx.x] = {__fma_rz(x, y, z), __fma_ru(x, y, z), __fma_rd(x, y, z)};
}
