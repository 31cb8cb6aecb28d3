// Single threads of each row load a tile's halo, and one of them leaves a value for later.
// launch: --grid 3,2 --block 16,4 in=range:384 out=zeros:384 w=48
// expect: out[i] = (i % 48 > 0 ? i - 1 : -7) + 2 * (i % 48 < 47 ? i + 1 : -9) + (i % 16 == 5 ? i * 1000 : 0)
// launch: --grid 4,2 --block 12,4 in=range:384 out=zeros:384 w=48
// expect: out[i] = (i % 48 > 0 ? i - 1 : -7) + 2 * (i % 48 < 47 ? i + 1 : -9) + (i % 12 == 5 ? i * 1000 : 0)
// launch: --grid 16,2 --block 3,4 in=range:384 out=zeros:384 w=48
// expect: out[i] = (i % 48 > 0 ? i - 1 : -7) + 2 * (i % 48 < 47 ? i + 1 : -9)
__global__ void halo(const int* in, int* out, int w) {
    __shared__ int tile[4][18];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * blockDim.x + tx;
    int at = (blockIdx.y * blockDim.y + ty) * w + x, extra = 0;
    tile[ty][tx + 1] = in[at];
    if (tx == 0) tile[ty][0] = x > 0 ? in[at - 1] : -7;
    if (tx == blockDim.x - 1) tile[ty][tx + 2] = x < w - 1 ? in[at + 1] : -9;
    if (tx == 5 && w > 0) extra = in[at] * 1000;
    __syncthreads();
    out[at] = tile[ty][tx] + 2 * tile[ty][tx + 2] + extra;
}
