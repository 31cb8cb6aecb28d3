// Kernels and functions with C linkage, alone and in a block.
// launch: --kernel single --grid 1 --block 3 out=zeros:3
// expect: out=[0, 1, 4]
// launch: --kernel grouped --grid 1 --block 3 out=zeros:3
// expect: out=[1, 4, 9]
extern "C" __device__ int square(int n) { return n * n; }
extern "C" __global__ void single(int* out) { out[threadIdx.x] = square(threadIdx.x); }

#ifdef __cplusplus
extern "C" {
#endif
__global__ void grouped(int* out) { out[threadIdx.x] = square(threadIdx.x + 1); }
#ifdef __cplusplus
}
#endif
