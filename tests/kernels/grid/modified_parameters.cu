// Each thread has its own copy of the parameters.
// launch: --grid 2 --block 37 out=zeros:74 n=10
// expect: out[i] = i % 37 % 2 ? 10 + i % 37 : 10
__global__ void advance(int* out, int n) {
    out += blockIdx.x * blockDim.x;
    out += threadIdx.x;
    if (threadIdx.x & 1) n += threadIdx.x;
    *out = n;
}
