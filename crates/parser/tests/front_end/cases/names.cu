// Faults of syntax and lookup. nvcc rejects each program.

__global__ void k(int* out) {
    int x = 1  // error: expected `;`, found `out`
    out[0] = x;
}

__global__ void k(int* out) {
    out[0] = (1 + 2;  // error: expected `)`, found `;`
}

__global__ void k(int* out) {  // error: this `{` is never closed
    if (out) {
}

__global__ void k(int* out) { }
}  // error: this `}` closes nothing

__global__ void k(int* out) {
    out[0] = 1 @ 2;  // error: expected `;`, found `@`
}

__global__ void k(int* out) {
    out[0] = 09;  // error: `09` is not a valid number
}

__global__ void k(int* out) {
    unsigned float x;  // error: these words do not make a type
}

__global__ void k(int* out) {
    out[thredIdx.x] = 1;  // error: `thredIdx` is not declared | did you mean `threadIdx`?
    __syncthread();  // error: `__syncthread` is not declared | did you mean `__syncthreads`?
}

__global__ void k(float* out) {
    flaot4 v = {};  // error: `flaot4` is not declared | did you mean `float4`?
    out[0] = v.x + v.y;
}

__global__ void k(int* out) {
    out[0] = later();  // error: `later` is not declared | declare it before its use
}
__device__ int later() { return 1; }  // note: it is declared only here

__global__ void k(int* out) {
    for (int i = 0; i < 4; i++) {}
    out[i] = 0;  // error: `i` is not declared
}

struct Body { float mass; };
__global__ void k(Body* b) {
    b->mas = 1;  // error: `Body` has no member named `mas` | did you mean `mass`?
    b.mass = 1;  // error: `Body*` has no members | use `->` in place of `.`
    b[0]->mass = 1;  // error: `Body` is not a pointer | use `.` in place of `->`
}

namespace a { const int n = 1; }
namespace b { const int n = 2; }
using namespace a;
using namespace b;
__global__ void k(int* out) { *out = n; }  // error: `n` is ambiguous

__global__ void k(int n) {  // note: it is first defined here
    int n;  // error: `n` is defined twice
}

__device__ int f() { return 1; }
__device__ int f() { return 2; }  // error: `f` is defined twice
__global__ void k(int* out) { *out = f(); }

__global__ void k() {}
__global__ void k() {}  // error: `k` is defined twice

struct S { int a; };
struct S { int b; };  // error: `S` is defined twice
__global__ void k(S s) {}

__device__ int total;
__device__ float total;  // error: `total` is defined twice
__global__ void k() { total = 1; }

struct S { int a; float a; };  // error: `a` is defined twice
__global__ void k(S s) {}

__global__ void one(int* out) { *out = a; }  // error: `a` is not declared
__global__ void fine(int* out) { *out = 1; }
__global__ void other(int* out) { *out = b; }  // error: `b` is not declared

#define STORE(p) (*(p) = missing)
__global__ void k(int* out) {
    STORE(out);  // error: `missing` is not declared
}

__global__ void k() { for (int i = 0; i < 2; i++) { int i; } }  // error: `i` is defined twice
