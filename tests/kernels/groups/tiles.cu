// A tile's ranks, shuffles and ballots are relative to the tile.
// launch: --grid 1 --block 64 first=zeros:64 votes=zeros:64 index=zeros:64
// expect: first[i] = i / 8 * 8 + 100
// expect: votes[i] = i / 8 == 5 ? 4 : 0
// expect: index[i] = i / 8 * 10 + 8
#include <cooperative_groups.h>
using namespace cooperative_groups;

__global__ void tiles(int* first, int* votes, int* index) {
    thread_block_tile<8> tile = tiled_partition<8>(this_thread_block());
    int i = threadIdx.x;
    int2 pair = tile.shfl(make_int2(i, 100), 0);
    first[i] = pair.x + pair.y;
    votes[i] = tile.ballot(i == 42);
    index[i] = tile.meta_group_rank() * 10 + tile.meta_group_size();
}
