// Each step reads what the next block wrote in the last. Shared and local variables outlive the wait.
//
// launch: --kernel rotate --grid 3,2 --block 33 a=range:198 b=zeros:198 kept=zeros:198 steps=5
// path: scalar
// refused: grid sync
// expect: b[i] = (i + 5 * 33) % 198
// expect: kept[i] = 1000 * (i / 33) + i
//
// launch: --kernel in_order --grid 2 --block 1
// path: scalar
// refused: grid sync
// prints: before 0
// prints: before 1
// prints: after 0
// prints: after 1
//
// launch: --kernel last_first --grid 5 --block 2 turn=zeros:1 order=zeros:5
// path: scalar
// refused: grid sync
// expect: order=[4, 3, 2, 1, 0]
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void rotate(int* a, int* b, int* kept, int steps) {
    __shared__ int own;
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), first = a[i];
    if (threadIdx.x == 0) own = 1000 * grid.block_rank();
    for (int step = 0; step < steps; step++) {
        b[i] = a[(i + blockDim.x) % grid.size()];
        int* written = b;
        b = a;
        a = written;
        cg::sync(grid);
    }
    kept[i] = own + first;
}

__global__ void in_order() {
    printf("before %d\n", blockIdx.x);
    cg::this_grid().sync();
    printf("after %d\n", blockIdx.x);
}

// Every block is resident, so one may spin on a later one while others are at the barrier.
__global__ void last_first(int* turn, int* order) {
    __shared__ int place;
    if (threadIdx.x == 0) {
        while (atomicAdd(turn, 0) != gridDim.x - 1 - blockIdx.x) {}
        place = atomicAdd(turn, 1);
    }
    cg::this_grid().sync();
    if (threadIdx.x == 1) order[blockIdx.x] = place + atomicAdd(turn, 0) - gridDim.x;
}
