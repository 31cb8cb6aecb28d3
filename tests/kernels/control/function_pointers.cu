// Each thread calls through its own entry of a table.
// launch: --grid 1 --block 40 out=zeros:40
// expect: out[i] = i % 3 == 0 ? i + 5 : i % 3 == 1 ? i - 5 : i * 5
// path: scalar
typedef float (*Operation)(float, float);

__device__ float add(float a, float b) { return a + b; }
__device__ float subtract(float a, float b) { return a - b; }
__device__ float multiply(float a, float b) { return a * b; }
__device__ Operation table[] = {add, subtract, &multiply};

__global__ void apply(float* out) { out[threadIdx.x] = (*table[threadIdx.x % 3])(threadIdx.x, 5); }
