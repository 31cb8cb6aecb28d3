// Each warp of a block shuffles among its own lanes.
// launch: --grid 2 --block 96 out=zeros:192 lane=5
// expect: out[i] = i / 32 * 32 + 5
// launch: --grid 1 --block 64 out=zeros:64 lane=35
// expect: out[i] = i / 32 * 32 + 3
__global__ void broadcast(int* out, int lane) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = __shfl_sync(0xffffffff, i, lane);
}
