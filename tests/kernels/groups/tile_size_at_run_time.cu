// A tile whose size is an argument synchronises its own lanes.
// launch: --grid 1 --block 64 size=16 out=zeros:64
// expect: out[i] = i ^ 15
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void tiles(int size, int* out) {
    __shared__ int scratch[64];
    cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), size);
    int* own = scratch + threadIdx.x - tile.thread_rank();
    own[tile.thread_rank()] = threadIdx.x;
    tile.sync();
    out[threadIdx.x] = own[tile.size() - 1 - tile.thread_rank()];
}
