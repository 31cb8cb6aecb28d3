// Reductions over a block whose last warp is short, over part of it, and over runs of lanes.
// launch: --grid 1 --block 35,2 block=zeros:5 warps=zeros:8 runs=zeros:10
// expect: block=[2415, 780, 4900, 11, 11]
// expect: warps[i] = 64 * i + 28
// expect: runs=[3, 12, 21, 30, 39, 48, 57, 66, 75, 84]
#include <cub/cub.cuh>

__global__ void reduce(int* block, int* warps, int* runs) {
    typedef cub::BlockReduce<int, 35, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 2> Sums;
    typedef cub::KeyValuePair<int, float> Pair;
    __shared__ Sums::TempStorage storage[3];
    int t = threadIdx.y * 35 + threadIdx.x, items[] = {t, t + 1};
    int all = Sums(storage[0]).Sum(t), some = Sums(storage[1]).Sum(t, 40);
    int pairs = Sums(storage[2]).Reduce(items, cub::Sum());
    cub::BlockReduce<Pair, 35, cub::BLOCK_REDUCE_RAKING, 2> with_own_storage;
    Pair best = with_own_storage.Reduce({t, float(t % 12)}, cub::ArgMax());
    if (t == 0) block[0] = all, block[1] = some, block[2] = pairs;
    if (t == 0) block[3] = best.key, block[4] = best.value;

    __shared__ cub::WarpReduce<int, 8>::TempStorage eights[8];
    __shared__ cub::WarpReduce<int>::TempStorage whole;
    if (t < 64) {
        int sum = cub::WarpReduce<int, 8>(eights[t / 8]).Sum(t);
        if (t % 8 == 0) warps[t / 8] = sum;
    }
    if (t < 32) {
        int sum = cub::WarpReduce<int>(whole).HeadSegmentedSum(t, t % 3 == 0);
        if (t % 3 == 0 && t < 30) runs[t / 3] = sum;
    }
}
