// Tiles of several warps reduce and scan on their own, while other tiles wait for the block.
// launch: --grid 1 --block 192 sums=zeros:192 scans=zeros:192
// expect: sums[i] = i < 64 ? 0 : i / 64 * 4096 + 2016
// expect: scans[i] = i % 64 * 2 + i / 64 * 64000 + 40000
// path: scalar
// refused: waiting
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

__global__ void tiles(int* sums, int* scans) {
    __shared__ cg::block_tile_memory<192> memory;
    cg::thread_block block = cg::this_thread_block(memory);
    auto tile = cg::tiled_partition<64>(block);
    int t = threadIdx.x;
    if (tile.meta_group_rank() > 0) sums[t] = cg::reduce(tile, t, cg::plus<int>());
    block.sync();
    scans[t] = cg::exclusive_scan(tile, 2) + 1000 * tile.shfl(t, 40);
}
