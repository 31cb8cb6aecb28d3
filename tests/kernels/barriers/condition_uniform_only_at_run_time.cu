// Each thread loads its own trip count, and all of them agree.
// launch: --grid 1 --block 45 counts=zeros:45 out=zeros:45
// given: counts[i] = 3
// expect: out[i] = (i + 3) % 45
__global__ void rotate(const int* counts, int* out) {
    __shared__ int ring[45];
    int t = threadIdx.x, value = t;
    for (int round = counts[t]; round > 0; round--) {
        ring[t] = value;
        __syncthreads();
        value = ring[(t + 1) % 45];
        __syncthreads();
    }
    out[t] = value;
}
