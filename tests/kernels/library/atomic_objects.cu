// `cuda::atomic` and `cuda::atomic_ref` on words, bytes and floats.
// launch: --grid 1 --block 40 words=[0,5,0,0] bytes=[1,2,3,4] real=[0.5]
// expect: words=[780, -39, 1, 40]
// expect: bytes=[1, 42, 3, 4]
// expect: real=[39]
#include <cuda/atomic>

__global__ void update(int* words, unsigned char* bytes, float* real) {
    constexpr auto relaxed = cuda::memory_order_relaxed;
    __shared__ cuda::atomic<int, cuda::thread_scope_block> count;
    int t = threadIdx.x, expected = 0;
    if (t == 0) count.store(0, relaxed);
    __syncthreads();
    count++;
    cuda::atomic_ref<int, cuda::thread_scope_device>(words[0]).fetch_add(t, relaxed);
    cuda::atomic_ref<int>(words[1]).fetch_min(-t, relaxed);
    cuda::atomic_ref<int>(words[2]).compare_exchange_strong(expected, 1, relaxed);
    cuda::atomic_ref<unsigned char>(bytes[1]).fetch_add(1, relaxed);
    cuda::atomic_ref<float>(*real).fetch_max(t, relaxed);
    __syncthreads();
    if (t == 0) words[3] = count;
}
