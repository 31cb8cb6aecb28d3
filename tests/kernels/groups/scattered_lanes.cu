// A group of every third lane ranks its members in order.
// launch: --grid 1 --block 32 rank=zeros:32 second=zeros:32
// expect: rank[i] = i % 3 == 0 ? 1100 + i / 3 : 2100 + i - i / 3 - 1
// expect: second[i] = i % 3 == 0 ? 3 : 2
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void scattered(int* rank, int* second) {
    int i = threadIdx.x;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group group = cg::binary_partition(warp, i % 3 == 0);
    rank[i] = group.size() * 100 + group.thread_rank();
    second[i] = group.shfl(i, 1);
}
