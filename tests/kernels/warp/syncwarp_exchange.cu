// __syncwarp orders shared memory within a warp.
// launch: --grid 1 --block 96 out=zeros:96
// expect: out[i] = i / 32 * 1024 + 496
__global__ void butterfly(int* out) {
    __shared__ int cells[96];
    int t = threadIdx.x, value = t;
    for (int mask = 16; mask > 0; mask /= 2) {
        cells[t] = value;
        __syncwarp();
        value += cells[t ^ mask];
        __syncwarp();
    }
    out[t] = value;
}
