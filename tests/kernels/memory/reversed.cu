// Addresses may descend from one thread to the next.
// launch: --grid 2 --block 64 in=range:101 loaded=zeros:101 stored=zeros:101 n=101
// expect: loaded[i] = 100 - i
// expect: stored[i] = 100 - i
__global__ void reverse(const float* in, float* loaded, float* stored, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    loaded[i] = in[n - 1 - i];
    stored[n - 1 - i] = in[i];
}
