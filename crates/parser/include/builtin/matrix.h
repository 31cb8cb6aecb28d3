// Products of matrices that a warp holds in its registers, for `wmma` and PTX's `mma`.
//
// Lane 4g + q has, of every eight rows of A, a quarter of row g, and of every eight columns of B
// the same quarter of column g. Of each 8 by 8 tile of the product it has row g, columns 2q and
// 2q + 1. Which quarter is the q-th makes no difference to a product.
#pragma once

namespace __lib {

// All that a lane has of A or B: `depth` elements for each of `count` groups of eight.
template <class Number, int count, int depth> struct Strips { Number at[count][depth]; };

template <class Number> __device__ Number from_partner(Number own, int distance) {
    return distance == 0 ? own : __shfl_xor_sync(~0u, own, distance);
}

// Adds A B to `sums`, which has two elements for each tile, in tiles down each column in turn.
template <class Number, int rows, int columns, int depth>
__device__ void multiply_tiles(Number (&sums)[2 * rows * columns],
                               const Strips<Number, rows, depth>& a,
                               const Strips<Number, columns, depth>& b) {
    // Lanes that trade by XOR cost almost nothing as vectors. So one general shuffle gives lane
    // 4g + q quarter g ^ q of row g, and of column 2q + g / 4. Its partners have all else it needs.
    int g = lane() / 4, q = lane() % 4, quarter = (g ^ q) % 4;
    auto put_own_column_first = [&] {
        for (int i = 0; i < 2 * rows * columns; i += 2) {
            Number even = sums[i], odd = sums[i + 1];
            sums[i] = select(g < 4, even, odd), sums[i + 1] = select(g < 4, odd, even);
        }
    };
    put_own_column_first();
    for (int k = 0; k < depth; k++) {
        Number left[rows], right[columns];
        for (int i = 0; i < rows; i++) left[i] = __shfl_sync(~0u, a.at[i][k], 4 * g + quarter);
        for (int i = 0; i < columns; i++)
            right[i] = __shfl_sync(~0u, b.at[i][k], 4 * (2 * q + g / 4) + quarter);
        for (int turn = 0; turn < 4; turn++) {
            Number x[rows];
            for (int i = 0; i < rows; i++) x[i] = from_partner(left[i], turn);
            for (int column = 0; column < 2 * columns; column++) {
                Number y = from_partner(right[column / 2], 4 * turn + 16 * (column % 2));
                for (int row = 0; row < rows; row++)
                    sums[(column / 2 * rows + row) * 2 + column % 2] += x[row] * y;
            }
        }
    }
    put_own_column_first();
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
