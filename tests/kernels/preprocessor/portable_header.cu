// A header for both CUDA and plain C++ defines CUDA's keywords away only where they are missing.
// launch: --grid 1 --block 1 out=zeros:3
// expect: out=[7, 32, 1]
#ifndef __host__
#define __host__
#define __device__
#endif
#if !defined(__global__) || !defined __shared__
#define __global__
#endif

typedef __device_builtin__ struct __builtin_align__(32) { int rows[2][2]; } Table;

__host__ __device__ int corner(const int ((*rows)[2])) { return rows[1][1]; }

__global__ void portable_header(int* out) {
    Table table = {{{1, 2}, {3, 7}}};
    out[0] = corner(table.rows);
    out[1] = sizeof table;
#ifdef __forceinline__
    out[2] = 1;
#endif
}
