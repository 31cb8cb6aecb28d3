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
        auto copy = [&](auto is_inside) {
            if (transposed) {
                for_each_in_tile<X, Y, COLUMNS, ROWS>([&](int j, int i) {
                    tile[i][j] = is_inside(i, j) ? Sum(elements[(left + j) * stride + top + i]) : 0;
                });
            } else {
                for_each_in_tile<X, Y, ROWS, COLUMNS>([&](int i, int j) {
                    tile[i][j] = is_inside(i, j) ? Sum(elements[(top + i) * stride + left + j]) : 0;
                });
            }
        };
        if (top + ROWS <= rows && left + COLUMNS <= columns) copy([](int, int) { return true; });
        else copy([&](int i, int j) { return top + i < rows && left + j < columns; });
    }
};

// The rows of sums that a thread has in the tilings for a CPU, and in no others.
constexpr int CPU_ROWS = 2;

// Calls `visit(row, p)` for each of a thread's ROWS, and each `p` below `depth`.
template <int ROWS, int DEPTH, class Visit>
__device__ void for_each_term(int depth, Visit visit) {
    if constexpr (ROWS == CPU_ROWS) {
        // The sums and one row's operands just fit in 16 registers. An engine makes all the loads
        // between two exits before it uses any, so there is an exit after each row, if only one that
        // is never taken. A rolled loop would spend more on moving the sums than on multiplying.
        static_assert(DEPTH % 8 == 0);
#define TERMS(N)            \
    if (left == N) break;   \
    visit(0, p + N);        \
    if (left == ~N) break;  \
    visit(1, p + N);
        for (int p = 0; p < DEPTH; p += 8) {
            int left = depth - p;
            TERMS(0) TERMS(1) TERMS(2) TERMS(3) TERMS(4) TERMS(5) TERMS(6) TERMS(7)
        }
#undef TERMS
    } else {
        // Past `depth`, the tiles hold zeros.
#pragma unroll
        for (int p = 0; p < DEPTH; p++)
            for (int row = 0; row < ROWS; row++) visit(row, p);
    }
}

// Multiplies `a`, which is m by k, and `b`, which is k by n. A block of X by Y threads computes the
// ROWS by COLUMNS products at `corner` as `Sum`s, and gives each to `store(row, column, sum)`.
//
// Panels of DEPTH go through shared memory, and each thread keeps its own sums in registers. Its
// columns are X apart, so that neighbouring threads, or the lanes of a vector, load neighbours.
template <class Sum, int X, int Y, int ROWS, int COLUMNS, int DEPTH, class T, class Store>
__device__ void multiply_tile(Operand<T> a, Operand<T> b, Corner corner, int m, int n, int k, Store store) {
    constexpr int OWN_ROWS = ROWS / Y, OWN_COLUMNS = COLUMNS / X;
    // Spreads a tile's column over the sets of a CPU's cache, or the banks of shared memory.
    constexpr int PAD = (OWN_ROWS == CPU_ROWS ? 64 : 16) / sizeof(Sum);
    __shared__ Sum a_tile[ROWS][DEPTH + PAD], b_tile[DEPTH][COLUMNS + PAD];
    int row = threadIdx.y * OWN_ROWS, column = threadIdx.x;
    Sum sums[OWN_ROWS][OWN_COLUMNS] = {};

    for (int start = 0; start < k; start += DEPTH) {
        a.template load<X, Y, DEPTH>(a_tile, corner.row, start, m, k);
        b.template load<X, Y, COLUMNS>(b_tile, start, corner.column, k, n);
        __syncthreads();
        if (corner.row + row < m && corner.column + column < n) {
            for_each_term<OWN_ROWS, DEPTH>(min(DEPTH, k - start), [&](int i, int p) {
                Sum factor = a_tile[row + i][p];
                for (int j = 0; j < OWN_COLUMNS; j++) sums[i][j] += b_tile[p][column + j * X] * factor;
            });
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
