// Warps loop over different numbers of rows, and reconverge for a shuffle after each.
// launch: --grid 1 --block 96 matrix=range:350 out=zeros:7 rows=7 columns=50
// expect: out[i] = 2500 * i + 1225
__global__ void row_sums(const int* matrix, int* out, int rows, int columns) {
    int lane = threadIdx.x % 32;
    for (int row = threadIdx.x / 32; row < rows; row += blockDim.x / 32) {
        int sum = 0;
        for (int column = lane; column < columns; column += 32)
            sum += matrix[row * columns + column];
        for (int mask = 16; mask; mask /= 2) sum += __shfl_xor_sync(0xffffffff, sum, mask);
        if (lane == 0) out[row] = sum;
    }
}
