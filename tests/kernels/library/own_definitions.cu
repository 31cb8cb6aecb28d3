// A file may define what nvcc leaves undefined, and add overloads of the library's names.
// launch: --grid 1 --block 1 n=9 out=zeros:4
// refused: wide atomics
// expect: out=[3, 9, 4, 9]
typedef unsigned int uint;
typedef unsigned long long uint64_t;

__device__ int log2(int n) { return 31 - __clz(n); }
__device__ int pow(int n, int) { return -n; }
__device__ int2 max(int2 a, int2 b) { return make_int2(max(a.x, b.x), max(a.y, b.y)); }

__global__ void own(int n, uint64_t* out) {
    atomicAdd(out, log2(n));
    out[1] = -pow(n, 2), out[2] = sizeof(log2(n));
    out[3] = (uint)max(make_int2(n, 0), make_int2(1, 2)).x;
}
