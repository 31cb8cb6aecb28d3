// `threadIdx.x` picks the row, in blocks that are square and in blocks that are not.
// launch: --grid 3,2 --block 16,16 in=range:1200 out=zeros:1200 rows=40 columns=30
// expect: out[i] = i * 1000 + i / 30 % 16 * 16 + i % 30 % 16
// launch: --grid 5,8 --block 8,4 in=range:1200 out=zeros:1200 rows=40 columns=30
// expect: out[i] = i * 1000 + i / 30 % 8 * 16 + i % 30 % 4
__global__ void mark(const int* in, int* out, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns)
        out[row * columns + column] = in[row * columns + column] * 1000 + threadIdx.x * 16 + threadIdx.y;
}
