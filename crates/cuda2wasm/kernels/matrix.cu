// Operators on batches of matrices. Each launch is over [matrices, rows, columns].
#include "gemm.cuh"

// How a batch of matrices lies in its array.
struct Layout {
    int offset;      // Of the first matrix.
    int step;        // From one matrix to the next.
    int stride;      // From one row to the next, or one column if it is transposed.
    int transposed;  // 0 or 1.

    template <class T>
    __device__ Operand<T> operand(const T* array, int matrix) const {
        return {array + offset + matrix * step, stride, transposed != 0};
    }
};

// c = alpha * a * b + beta * c, where `c` is m by n and is not transposed. As in BLAS, `c` is not
// read if `beta` is 0, nor `a` and `b` if `alpha` is.
template <class T, int X, int Y, int ROWS, int COLUMNS, int DEPTH>
__global__ void __launch_bounds__(X * Y)
gemm(const T* a, Layout a_layout, const T* b, Layout b_layout, T* c, Layout c_layout,
     int m, int n, int k, T alpha, T beta) {
    Corner corner = Corner::of_block<ROWS, COLUMNS>(m, n);
    c += c_layout.offset + corner.matrix * c_layout.step;
    multiply_tile<T, X, Y, ROWS, COLUMNS, DEPTH>(
        a_layout.operand(a, corner.matrix), b_layout.operand(b, corner.matrix), corner,
        m, n, alpha == 0 ? 0 : k, [&](int row, int column, T sum) {
            T& out = c[row * c_layout.stride + column];
            out = beta == 0 ? alpha * sum : alpha * sum + beta * out;
        });
}

// `x` is [matrices, rows, columns], and `out` is [matrices, columns, rows].
template <class T, int X, int Y, int ROWS, int COLUMNS>
__global__ void transpose(const T* x, T* out, int rows, int columns) {
    __shared__ T tile[ROWS][COLUMNS + 1];
    Corner corner = Corner::of_block<ROWS, COLUMNS>(rows, columns);
    int top = corner.row, left = corner.column, first = corner.matrix * rows * columns;
    for_each_in_tile<X, Y, ROWS, COLUMNS>([&](int i, int j) {
        if (top + i < rows && left + j < columns) tile[i][j] = x[first + (top + i) * columns + left + j];
    });
    __syncthreads();
    for_each_in_tile<X, Y, COLUMNS, ROWS>([&](int j, int i) {
        if (top + i < rows && left + j < columns) out[first + (left + j) * rows + top + i] = tile[i][j];
    });
}
