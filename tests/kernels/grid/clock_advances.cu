// clock64 never runs backwards.
// launch: --grid 2 --block 40 out=zeros:80
// expect: out=[1 x 80]
__global__ void timed(int* out) {
    long long start = clock64();
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = clock64() >= start;
}
