// Loops that nest deeper than WGSL allows, as a search by template recursion does.
// It counts the ways to pick at most `picks` of 28 things, so the results are sums of binomials.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[407, 29, 1]
template <int Left>
__device__ int ways(int picks, int choices) {
    if constexpr (Left == 0) {
        return 1;
    } else {
        int found = 0;
        for (int taken = 0; taken < choices; taken++) {
            if (taken <= picks) found += ways<Left - 1>(picks - taken, choices);
        }
        return found;
    }
}

__global__ void count(int* out) {
    __shared__ int totals[3];
    totals[threadIdx.x] = ways<28>(threadIdx.x, blockDim.x - 1);
    __syncthreads();
    out[threadIdx.x] = totals[2 - threadIdx.x];
}
