// Warps are cut from the linear order of threads, across the rows of a 2D or 3D block.
// launch: --grid 1 --block 12,8 out=zeros:96
// expect: out[i] = (i ^ 16) % 12 + (i ^ 16) / 12 * 100
// launch: --grid 1 --block 2,4,8 out=zeros:64
// expect: out[i] = i % 2 + i / 2 % 4 * 100 + (i ^ 16) / 8 * 10000
__global__ void partner(int* out) {
    int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int label = threadIdx.x + threadIdx.y * 100 + threadIdx.z * 10000;
    out[rank] = __shfl_xor_sync(0xffffffff, label, 16);
}
