// One pointer type leads to functions with a barrier, with a shuffle, and with neither.
// launch: --grid 3 --block 64 out=zeros:192
// expect: out[i] = i < 64 ? 63 - i : i < 128 ? (i - 64) ^ 1 : 128 - i
// path: scalar
__device__ long long mirrored(long long value) {
    __shared__ long long all[64];
    all[threadIdx.x] = value;
    __syncthreads();
    return all[63 - threadIdx.x];
}
__device__ long long neighbour(long long value) { return __shfl_xor_sync(~0u, value, 1); }
__device__ long long negated(long long value) { return -value; }

__device__ long long (*steps[])(long long) = {mirrored, neighbour, negated};

__global__ void choose(long long* out) {
    out[blockIdx.x * 64 + threadIdx.x] = steps[blockIdx.x](threadIdx.x);
}
