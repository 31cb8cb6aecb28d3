// Groups by label, one thread that acts for its group, and scans that claim room in an atomic.
// launch: --grid 1 --block 32 ranks=zeros:32 leaders=zeros:32 places=zeros:32 total=[10]
// expect: ranks[i] = i / 3 + 100 * (i % 3 == 2 ? 10 : 11)
// expect: leaders[i] = i % 3
// expect: places[i] = 10 + 2 * i
// expect: total=[570]
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
namespace cg = cooperative_groups;

__global__ void partition(int* ranks, int* leaders, int* places, int* total) {
    int t = threadIdx.x;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    cg::coalesced_group alike = cg::labeled_partition(warp, t % 3);
    ranks[t] = alike.thread_rank() + 100 * alike.size();
    leaders[t] = cg::invoke_one_broadcast(alike, [=] { return t % 3; });
    cuda::atomic_ref<int, cuda::thread_scope_block> counter(*total);
    places[t] = cg::exclusive_scan_update(warp, counter, 2);
    cg::reduce_update_async(warp, counter, t, cg::plus<int>());
}
