// Each thread walks a row of its own.
// launch: --grid 2 --block 16 matrix=range:713 out=zeros:23 rows=23 columns=31
// expect: out[i] = i * 31 * 31 + 465
__global__ void row_sums(const float* matrix, float* out, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    const float* p = matrix + row * columns;
    const float* end = p + columns;
    float sum = 0;
    while (p != end) sum += *p++;
    out[row] = sum;
}
