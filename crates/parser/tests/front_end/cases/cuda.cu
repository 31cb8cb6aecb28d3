// Faults against CUDA's own rules. nvcc rejects each program.

int helper() { return 1; }  // note: it is declared here
__global__ void k() { helper(); }  // error: `helper` is a host function, which device code cannot call | mark it `__device__`

struct S { S() {} };
__global__ void k() { S s; }  // error: `S::S` is a host function

#include <vector>
int total(std::vector<int> values);
__global__ void k() { total({}); }  // error: `total` is a host function

int count;
__global__ void k() { count++; }  // error: `count` is a host variable, which device code cannot use

__global__ void inner() {}
__global__ void k() { inner(); }  // error: `inner` is a kernel, which only the host can launch

__global__ int k() { return 1; }  // error: a kernel must return `void`

__global__ void k() { threadIdx.x = 1; }  // error: this is a value, which cannot be assigned

__global__ void k() { __shared__ int x = 0; }  // error: a `__shared__` variable cannot have an initialiser

__global__ void k(int n) {
    __shared__ float tile[n];  // error: `n` is not known at compile time
}

__global__ void k() { int a[blockDim.x]; }  // error: this is not known at compile time

__global__ void k() { __constant__ int x; }  // error: a variable in a function must be `static`

__device__ int f() { return 1; }
__device__ int x = f();  // error: `f` is not `constexpr`
__global__ void k(int* out) { *out = x; }

__global__ void k() { throw 1; }  // error: device code cannot use `throw`

__global__ void k() { try {} catch (...) {} }  // error: device code cannot use exceptions

__global__ void k(double a) { asm("neg.f32 %0, %0;" : "+f"(a)); }  // error: the constraint `+f` does not fit this `double`

__global__ void k(const int a) { asm("mov.u32 %0, 1;" : "=r"(a)); }  // error: this is `const int`, so it cannot be assigned

__constant__ int limit;
__global__ void k() { limit = 1; }  // error: `limit` is `__constant__`, so only the host can assign it
