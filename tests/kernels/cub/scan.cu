// Scans of two tiles with a running prefix, in an order that matters, and within half warps.
// launch: --grid 1 --block 40 sums=range:160 last=zeros:40 halves=zeros:32 total=zeros:1
// expect: sums[i] = 5 + i * (i - 1) / 2
// expect: last[i] = i / 7 * 7
// expect: halves[i] = 100 + i % 16 + 16000
// expect: total=[35]
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>

struct Running {
    int sum;
    __device__ int operator()(int tile) { return (sum += tile) - tile; }
};

__global__ void scan(int* sums, int* last, int* halves, int* total) {
    typedef cub::BlockScan<int, 40> Scan;
    __shared__ union {
        Scan::TempStorage block;
        cub::WarpScan<int, 16>::TempStorage warp[2];
    } storage;
    int t = threadIdx.x;
    Running running = {5};
    for (int* own = sums + 2 * t; own < sums + 160; own += 80) {
        int items[] = {own[0], own[1]};
        Scan(storage.block).ExclusiveSum(items, items, running);
        own[0] = items[0], own[1] = items[1];
        __syncthreads();
    }

    int all;
    auto latest = [](int a, int b) { return b < 0 ? a : b; };
    Scan(storage.block).InclusiveScan(t % 7 ? -1 : t, last[t], latest, all);
    if (t == 3) *total = all;
    __syncthreads();
    if (t >= 32) return;
    cub::WarpScan<int, 16>(storage.warp[t / 16]).ExclusiveScan(1, halves[t], 100, cub::Sum(), all);
    halves[t] += 1000 * all;
}
