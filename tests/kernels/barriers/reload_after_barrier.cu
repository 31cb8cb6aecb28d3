// The same address is loaded again after a barrier, since another thread may have stored to it.
// launch: --grid 1 --block 64 cell=[5] out=zeros:64
// expect: out=[509 x 64]
__global__ void watch(int* cell, int* out) {
    int before = *cell;
    __syncthreads();
    if (threadIdx.x == 40) *cell = 9;
    __syncthreads();
    out[threadIdx.x] = before * 100 + *cell;
}
