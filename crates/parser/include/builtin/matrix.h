// Products of matrices that a warp holds in its registers, for `wmma` and PTX's `mma`.
//
// Lane 4g + q has, of every eight rows of A, a quarter of row g, and of every eight columns of B
// the same quarter of column g. Of each 8 by 8 tile of the product it has row g, columns 2q and
// 2q + 1. Which quarter is the q-th makes no difference to a product.
#pragma once

namespace __lib {

// All that a lane has of A or B: `depth` elements for each of `count` groups of eight.
template <class Number, int count, int depth> struct Strips { Number at[count][depth]; };

// Adds A B to `sums`, which has two elements for each tile, in tiles down each column in turn.
template <class Number, int rows, int columns, int depth>
__device__ void multiply_tiles(Number (&sums)[2 * rows * columns],
                               const Strips<Number, rows, depth>& a,
                               const Strips<Number, columns, depth>& b) {
    for (int quarter = 0; quarter < 4; quarter++) {
        for (int k = 0; k < depth; k++) {
            Number left[rows];
            for (int row = 0; row < rows; row++)
                left[row] = __shfl_sync(~0u, a.at[row][k], quarter, 4);
            for (int column = 0; column < 2 * columns; column++) {
                int owner = (lane() % 4 * 2 + column % 2) * 4 + quarter;
                Number right = __shfl_sync(~0u, b.at[column / 2][k], owner);
                for (int row = 0; row < rows; row++)
                    sums[(column / 2 * rows + row) * 2 + column % 2] += left[row] * right;
            }
        }
    }
}

// The same for integers, with sums that stop at the ends of the range of `int`.
template <int rows, int columns, int depth>
__device__ void multiply_tiles(int (&sums)[2 * rows * columns], const Strips<int, rows, depth>& a,
                               const Strips<int, columns, depth>& b, bool saturates) {
    int products[2 * rows * columns] = {};
    multiply_tiles(products, a, b);
    for (int i = 0; i < 2 * rows * columns; i++)
        sums[i] = saturates ? saturating_add(sums[i], products[i]) : (u32)sums[i] + products[i];
}

// The tensor cores read only the upper 19 bits of a float.
__device__ float as_tf32(float x) { return leading_bits(x, 11); }

// Rounds to those, with ties away from zero.
__device__ float round_to_tf32(float x) {
    return select(isnan(x), not_a_number<float>(), as_tf32(from_bits(to_bits(x) + 0x1000)));
}

}  // namespace __lib
