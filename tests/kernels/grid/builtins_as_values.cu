// The built-in variables can be copied and passed like any struct.
// launch: --grid 2,3,4 --block 5,6,7 out=zeros:3
// expect: out=[24, 210, 32]
__device__ unsigned volume(dim3 size) { return size.x * size.y * size.z; }

__global__ void sizes(unsigned* out) {
    uint3 thread = threadIdx;
    const uint3 block = blockIdx;
    if (thread.x + thread.y + thread.z + block.x + block.y + block.z == 0) {
        out[0] = volume(gridDim);
        out[1] = volume(blockDim);
        out[2] = warpSize;
    }
}
