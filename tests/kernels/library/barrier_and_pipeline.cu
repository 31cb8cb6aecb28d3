// A barrier for some of the threads, and a pipeline in which one warp produces for another.
// launch: --kernel some --grid 1 --block 64 out=zeros:40
// expect: out[i] = (i + 3) % 40
// path: scalar
// refused: waiting
// launch: --kernel stages --grid 1 --block 64 in=range:160 out=zeros:32
// expect: out[i] = 5 * (31 - i) + 320
// path: scalar
// refused: waiting
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

__global__ void some(int* out) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int cells[40];
    int t = threadIdx.x, value = t;
    if (t == 0) init(&barrier, 40);
    __syncthreads();
    if (t < 40) {
        for (int round = 0; round < 3; round++) {
            cells[t] = value;
            barrier.arrive_and_wait();
            value = cells[(t + 1) % 40];
            auto token = barrier.arrive();
            out[t] = value;
            barrier.wait(std::move(token));
        }
    }
    __syncthreads();
}

__global__ void stages(const int* in, int* out) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int tiles[2][32];
    int t = threadIdx.x % 32;
    auto role = threadIdx.x < 32 ? cuda::pipeline_role::consumer : cuda::pipeline_role::producer;
    auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state, role);
    for (int tile = 0; tile < 5; tile++) {
        if (role == cuda::pipeline_role::producer) {
            pipe.producer_acquire();
            cuda::memcpy_async(&tiles[tile % 2][t], in + 32 * tile + t, sizeof(int), pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            out[t] += tiles[tile % 2][31 - t];
            pipe.consumer_release();
        }
    }
}
