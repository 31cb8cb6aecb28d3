// Shuffles and votes in all 32 warps of a block, beside 48 KiB of shared memory.
// launch: --grid 2 --block 1024 out=zeros:2 votes=zeros:32
// expect: out=[523776 x 2]
// expect: votes[i] = (1 << i) - 1
__global__ void total(int* out, unsigned* votes) {
    __shared__ int sums[12288];
    int t = threadIdx.x, warp = t / 32, sum = t;
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
    unsigned below = __ballot_sync(~0u, t % 32 < warp);
    if (t % 32 == 0) sums[warp * 384 + 383] = sum, votes[warp] = below;
    __syncthreads();
    if (warp != 0) return;
    sum = sums[t * 384 + 383];
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0u, sum, offset);
    if (t == 0) out[blockIdx.x] = sum;
}
