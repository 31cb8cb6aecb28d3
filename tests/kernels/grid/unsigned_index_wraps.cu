// threadIdx.x is unsigned, so subtracting from it wraps and the guard fails for the first threads.
// launch: --grid 1 --block 64 out=zeros:64 n=20
// expect: out=[0 x 5, 1 x 20, 0 x 39]
__global__ void window(int* out, int n) {
    if (threadIdx.x - 5 < n) out[threadIdx.x] = 1;
}
