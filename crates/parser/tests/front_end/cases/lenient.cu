// Invalid C++ that nvcc accepts, at most with a warning. Each program compiles.

__global__ void k(float** rows) { const float** view = rows; }

__device__ int f(int n) { if (n) return; return 1; }
__global__ void k(bool flag) { flag++; f(flag); }

__host__ __device__ int both();
int both() { return 1; }
__global__ void k(void* p) { both(); p = p + 1; }

__global__ void k(float x) { int narrowed{x}; char* text = "text"; }

__global__ void k(float* x) { *x = __isnanf(*x) + __isinf(*x) + __finitef(*x) + __signbit(*x); }
