// Every thread of a tile gets its reduction; scans start again in each tile.
// launch: --grid 1 --block 64 sum=zeros:64 largest=zeros:64 before=zeros:64
// expect: sum[i] = i < 32 ? 496 : 1520
// expect: largest[i] = i | 3
// expect: before[i] = i % 32 * 2
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

__global__ void collectives(float* sum, int* largest, int* before) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int i = threadIdx.x;
    sum[i] = cg::reduce(warp, (float)i, cg::plus<float>());
    largest[i] = cg::reduce(cg::tiled_partition<4>(warp), i, cg::greater<int>());
    before[i] = cg::exclusive_scan(warp, 2);
}
