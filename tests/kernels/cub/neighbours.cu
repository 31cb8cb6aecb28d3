// Differences and flags between neighbouring items, a rotation, and a histogram.
// launch: --grid 1 --block 32 steps=zeros:64 flags=zeros:64 turned=zeros:32 counts=zeros:22
// expect: steps[i] = i == 0 ? -9 : 2 * i - 1
// expect: flags[i] = (i % 3 == 0) + 2 * (i % 3 == 2 || i == 63)
// expect: turned[i] = (i + 5) % 32
// expect: counts=[3 x 21, 1]
#include <cub/cub.cuh>

__global__ void compare(int* steps, int* flags, int* turned, int* counts) {
    int t = threadIdx.x, i = 2 * t, heads[2], tails[2];
    int squares[] = {i * i, (i + 1) * (i + 1)}, thirds[] = {i / 3, (i + 1) / 3};
    cub::BlockAdjacentDifference<int, 32>().SubtractLeft(squares, squares, cub::Difference(), 9);
    cub::BlockDiscontinuity<int, 32>().FlagHeadsAndTails(heads, tails, thirds, cub::Inequality());
    for (int j = 0; j < 2; j++) steps[i + j] = squares[j], flags[i + j] = heads[j] + 2 * tails[j];
    cub::BlockShuffle<int, 32>().Rotate(t, turned[t], 5);
    cub::BlockHistogram<int, 32, 2, 22, cub::BLOCK_HISTO_ATOMIC>().Histogram(thirds, counts);
}
