// A CSR product, whose rows have different lengths and may be empty.
// launch: --grid 2 --block 16 starts=zeros:28 columns=zeros:91 values=range:91 x=range:13
//   y=zeros:27 rows=27
// given: starts[i] = i * i / 8
// given: columns[i] = i * 5 % 13
// expect: y=[0, 0, 0, 5, 20, 6, 88, 87, 62, 143, 166, 301, 472, 406, 407, 920, 669, 811, 1523,
//   1468, 1363, 1949, 1809, 2743, 2834, 2927, 3664]
__global__ void spmv(const int* starts, const int* columns, const float* values, const float* x,
                     float* y, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}
