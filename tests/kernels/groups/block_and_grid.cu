// Ranks count x fastest, and a block synchronises through a generic `thread_group`.
// launch: --grid 2,2 --block 4,3 out=zeros:48
// expect: out[i] = i / 12 * 12 + 11 - i % 12
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int mirror(cg::thread_group group, int* scratch, int value) {
    scratch[group.thread_rank()] = value;
    group.sync();
    return scratch[group.size() - 1 - group.thread_rank()];
}

__global__ void ranks(int* out) {
    __shared__ int scratch[12];
    int rank = cg::this_grid().thread_rank();
    out[rank] = mirror(cg::this_thread_block(), scratch, rank);
}
