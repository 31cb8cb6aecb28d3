// Valid CUDA that the front end lacks.

__global__ void inner() {}
__global__ void k() { inner<<<1, 1>>>(); }  // error: launching a kernel from device code (dynamic parallelism) is not supported yet

#include <thrust/complex.h>
__global__ void k() { thrust::complex<float> z; }  // error: Thrust is not supported yet

struct S { int x; };
__global__ void k(int S::*member) {}  // error: sharing a pointer to a member with the host is not supported yet

struct A { __device__ virtual void f() noexcept; };
__global__ void k(A* a, bool* out) { *out = noexcept(a->f()); }  // error: `noexcept` of a virtual or indirect call is not supported yet

__global__ void k(int n) { while (n) n = ({ if (n > 1) break; 0; }); }  // error: leaving a statement expression is not supported yet

__device__ int elsewhere(int);
__global__ void k() { elsewhere(1); }  // error: `elsewhere` is declared, but not defined in this file

__global__ void k(unsigned a) { asm("vabsdiff4.u32.u32.u32 %0, %0, %0, %0;" : "+r"(a)); }  // error: the PTX instruction `vabsdiff4.u32.u32.u32` is not supported yet

__global__ void k(unsigned a) { asm("mov.u32 %0, %%gridid;" : "=r"(a)); }  // error: the PTX operand `%gridid` is not supported yet

__global__ void k() { auto self = k; }  // error: using a kernel in device code (dynamic parallelism) is not supported yet
