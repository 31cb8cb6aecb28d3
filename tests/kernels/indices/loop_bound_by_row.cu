// The trip count is the same along a row of the block, and differs between rows.
// launch: --grid 1,2 --block 16,5 in=range:160 out=zeros:160
// expect: out[i] = (i / 16 + 1) * (i % 16) + 8 * (i / 16) * (i / 16 + 1)
__global__ void column_prefix(const float* in, float* out) {
    int x = threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k <= y; k++) sum += in[k * 16 + x];
    out[y * 16 + x] = sum;
}
