// How blocks and threads divide an array. See catalogue.json for the shape of each launch.
#pragma once

// The thread's place in a launch of one thread for each element.
__device__ inline int element_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline int tiles(int extent, int tile) { return (extent + tile - 1) / tile; }

// Where a block's tile starts, in a launch over [matrices, rows, columns].
struct Corner {
    int matrix, row, column;

    template <int ROWS, int COLUMNS>
    __device__ static Corner of_block(int rows, int columns) {
        int across = tiles(columns, COLUMNS), down = tiles(rows, ROWS), block = blockIdx.x;
        return {block / across / down, block / across % down * ROWS, block % across * COLUMNS};
    }
};

// Has a block of X by Y threads call `visit(row, column)` once for each place in a tile.
// Neighbouring threads get neighbouring columns.
template <int X, int Y, int ROWS, int COLUMNS, class Visit>
__device__ void for_each_in_tile(Visit visit) {
    for (int top = 0; top < ROWS; top += Y) {
        for (int left = 0; left < COLUMNS; left += X) {
            int row = top + threadIdx.y, column = left + threadIdx.x;
            if ((ROWS % Y == 0 || row < ROWS) && (COLUMNS % X == 0 || column < COLUMNS))
                visit(row, column);
        }
    }
}
