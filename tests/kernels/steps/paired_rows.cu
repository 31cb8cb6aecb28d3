// Two rows share a step, unless one of them is past the end of the matrix or of the block.
// launch: --grid 2,2 --block 32,5 a=range:63 b=range:448 c=zeros:640 rows=9 depth=7 columns=64
// expect: c[i] = i < 576 ? i / 64 * (9408 + 49 * (i % 64)) + 5824 + 21 * (i % 64) : 0
// launch: --grid 2,2 --block 32,5 a=range:63 b=range:350 c=zeros:500 rows=9 depth=7 columns=50
// expect: c[i] = i < 450 ? i / 50 * (7350 + 49 * (i % 50)) + 4550 + 21 * (i % 50) : 0
__global__ void multiply(const float* a, const float* b, float* c, int rows, int depth, int columns) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= columns || y >= rows) return;
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[y * depth + k] * b[k * columns + x];
    c[y * columns + x] = sum;
}
