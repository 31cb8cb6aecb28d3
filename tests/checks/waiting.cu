// Barriers and the masks of warp operations.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

// launch: --grid 1 --block 64
__global__ void one_in_each_branch() {
    if (threadIdx.x < 32) {
        __syncthreads();  // <- barrier
    } else {
        __syncthreads();
    }
}

// launch: --grid 1 --block 64
__global__ void extra_barrier() {
    if (threadIdx.x >= 16) __syncthreads();  // <- barrier
    __syncthreads();
}

// launch: --grid 1 --block 64 out=zeros:64
__global__ void skipped_by_threads_that_go_on(int* out) {
    if (threadIdx.x < 16) __syncthreads();  // <- barrier
    out[threadIdx.x] = 1;
}

// launch: --grid 1 --block 8 n=12
__global__ void loop_of_uneven_length(int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();  // <- barrier
    __syncthreads();
}

// launch: --grid 1 --block 64
__global__ void inside_the_library() {
    cg::thread_block block = cg::this_thread_block();
    if (threadIdx.x % 2) block.sync();  // <- barrier
    else block.sync();
}

// launch: --grid 2 --block 64 out=zeros:128 n=40
__global__ void returned_threads(int* out, int n) {
    __shared__ int values[64];
    int* own = out + blockIdx.x * 64 + threadIdx.x;
    if (threadIdx.x >= n) {
        *own = -1;
        return;
    }
    for (int round = 0; round < 3; round++) {
        values[threadIdx.x] = round;
        if (blockIdx.x == 0) __syncthreads();
        else __syncthreads_count(1);
        *own += values[0] + __shfl_sync(~0u, round, 0);
        __syncthreads();
        *own += 1;
        if (threadIdx.x > 35 - round) return;
    }
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void lane_outside_its_mask(int* out) {
    out[threadIdx.x] = __shfl_sync(0xffff, threadIdx.x, 0);  // <- warp-mask
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void mask_names_lanes_at_a_barrier(int* out) {
    if (threadIdx.x < 16) out[threadIdx.x] = __ballot_sync(~0u, 1);  // <- warp-mask
    __syncthreads();
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void mask_names_lanes_that_go_on(int* out) {
    int x = threadIdx.x;
    if (x < 16) x = __shfl_xor_sync(~0u, x, 1);  // <- warp-mask
    out[threadIdx.x] = x;
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void mask_names_lanes_at_another_operation(int* out) {
    int x = threadIdx.x;
    if (x < 16) x = __shfl_xor_sync(~0u, x, 1);  // <- warp-mask
    __syncwarp();
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void source_outside_the_mask(int* out) {
    if (threadIdx.x < 16) out[threadIdx.x] = __shfl_down_sync(0xffff, 1, 8);  // <- warp-mask
}

// launch: --grid 1 --block 32 in=range:20 out=zeros:1 n=20
__global__ void source_has_returned(const int* in, int* out, int n) {
    if (threadIdx.x >= n) return;
    int sum = in[threadIdx.x];
    for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0u, sum, s);  // <- warp-mask
    if (threadIdx.x == 0) *out = sum;
}

// Other lanes' sums take in lanes outside the mask, and are not used.
// launch: --grid 1 --block 32 out=zeros:32
__global__ void partial_masks(int* out) {
    unsigned mask = __ballot_sync(~0u, threadIdx.x < 16);
    int sum = 1;
    if (threadIdx.x < 16)
        for (int s = 8; s > 0; s /= 2) sum += __shfl_down_sync(mask, sum, s);
    if (threadIdx.x == 0) out[0] = sum;
    if (threadIdx.x % 2) out[threadIdx.x] = __match_any_sync(__activemask(), threadIdx.x / 4);
}

// launch: --grid 1 --block 48 out=zeros:48
__global__ void lanes_meet_across_branches(int* out) {
    int x = threadIdx.x;
    if (x % 2) x = __shfl_xor_sync(~0u, x, 1);
    else x = __shfl_xor_sync(~0u, -x, 1);
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    out[threadIdx.x] = cg::reduce(tile, x, cg::plus<int>());
}
