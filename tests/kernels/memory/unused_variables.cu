// A launch may set a variable that the kernel does not use.
// launch: --grid 1 --block 2 spare=[1,2,3] tuning::level=4 step=5 out=zeros:2
// expect: out=[0, 5]
// expect: spare=[1, 2, 3]
// expect: started=[9]
__constant__ float spare[3];
__device__ int started = 9;
namespace tuning { __constant__ int level; }
__constant__ int step;

__global__ void count(int* out) { out[threadIdx.x] = threadIdx.x * step; }
