// A thread's own asynchronous copies need no barrier of their own.
// launch: --grid 1 --block 8 in=range:32 out=zeros:96
// expect: out[i] = i < 32 ? 31 - i : i < 64 ? (i % 4 == 0 ? 0 : 63 - i) : 95 - i
#include <cooperative_groups/memcpy_async.h>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

__global__ void copy(const int* in, int* out) {
    __shared__ __align__(16) int tiles[3][32];
    int t = threadIdx.x;
    auto pipe = cuda::make_pipeline();
    pipe.producer_acquire();
    cuda::memcpy_async(tiles[0] + 4 * t, in + 4 * t, cuda::aligned_size_t<16>(16), pipe);
    pipe.producer_commit();
    cuda::pipeline_consumer_wait_prior<0>(pipe);

    __pipeline_memcpy_async(tiles[1] + 4 * t, in + 4 * t, 16, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);

    auto block = cooperative_groups::this_thread_block();
    cooperative_groups::memcpy_async(block, tiles[2], 32, in, 40);
    cooperative_groups::wait(block);
    for (int i = t; i < 96; i += 8) out[i] = tiles[i / 32][31 - i % 32];
}
