// One block's part of a matrix product.
#pragma once
#include "tile.cuh"

// A matrix whose rows, or columns if it is `transposed`, are `stride` elements apart.
template <class T>
struct Operand {
    const T* elements;
    int stride;
    bool transposed;

    // Copies the tile at (top, left), with zeros where it passes `rows` or `columns`.
    template <int X, int Y, int COLUMNS, class Sum, int ROWS, int PADDED>
    __device__ void load(Sum (&tile)[ROWS][PADDED], int top, int left, int rows, int columns) const {
        if (transposed) {
            for_each_in_tile<X, Y, COLUMNS, ROWS>([&](int j, int i) {
                bool inside = top + i < rows && left + j < columns;
                tile[i][j] = inside ? Sum(elements[(left + j) * stride + top + i]) : Sum(0);
            });
        } else {
            for_each_in_tile<X, Y, ROWS, COLUMNS>([&](int i, int j) {
                bool inside = top + i < rows && left + j < columns;
                tile[i][j] = inside ? Sum(elements[(top + i) * stride + left + j]) : Sum(0);
            });
        }
    }
};

// Multiplies `a`, which is m by k, and `b`, which is k by n. A block of X by Y threads computes the
// ROWS by COLUMNS products at `corner` as `Sum`s, and gives each to `store(row, column, sum)`.
//
// Panels of DEPTH go through shared memory, and each thread keeps its own sums in registers. On a
// CPU those are one column of a few rows, as neighbouring threads are the lanes of its vectors.
template <class Sum, int X, int Y, int ROWS, int COLUMNS, int DEPTH, class T, class Store>
__device__ void multiply_tile(Operand<T> a, Operand<T> b, Corner corner, int m, int n, int k, Store store) {
    constexpr int OWN_ROWS = ROWS / Y, OWN_COLUMNS = COLUMNS / X;
    // Spreads a tile's column over the banks of shared memory, and over the sets of a cache.
    constexpr int PAD = 16 / sizeof(Sum);
    __shared__ Sum a_tile[ROWS][DEPTH + PAD], b_tile[DEPTH][COLUMNS + PAD];
    int row = threadIdx.y * OWN_ROWS, column = threadIdx.x;
    Sum sums[OWN_ROWS][OWN_COLUMNS] = {};

    for (int start = 0; start < k; start += DEPTH) {
        a.template load<X, Y, DEPTH>(a_tile, corner.row, start, m, k);
        b.template load<X, Y, COLUMNS>(b_tile, start, corner.column, k, n);
        __syncthreads();
        if (corner.row + row < m && corner.column + column < n) {
            int depth = min(DEPTH, k - start);
            for (int p = 0; p < depth; p++)
                for (int i = 0; i < OWN_ROWS; i++)
                    for (int j = 0; j < OWN_COLUMNS; j++)
                        sums[i][j] += a_tile[row + i][p] * b_tile[p][column + j * X];
        }
        __syncthreads();
    }
    for (int i = 0; i < OWN_ROWS; i++) {
        for (int j = 0; j < OWN_COLUMNS; j++) {
            int at_row = corner.row + row + i, at_column = corner.column + column + j * X;
            if (at_row < m && at_column < n) store(at_row, at_column, sums[i][j]);
        }
    }
}
