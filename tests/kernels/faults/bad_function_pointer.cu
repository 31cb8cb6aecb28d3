// A call through null, or through a pointer to a function of another type, is a fault.
// launch: --grid 1 --block 1 out=zeros:1 which=0
// fault: access
// path: scalar
// launch: --grid 1 --block 1 out=zeros:1 which=1
// fault: access
// path: scalar
// launch: --grid 1 --block 1 out=zeros:1 which=2
// expect: out=[14]
// path: scalar
typedef int (*Unary)(int);

__device__ int twice(int n) { return 2 * n; }
__device__ double mean(double a, double b) { return (a + b) / 2; }

__global__ void call(int* out, int which) {
    Unary table[] = {nullptr, (Unary)mean, twice};
    *out = table[which](7);  // <- here
}
