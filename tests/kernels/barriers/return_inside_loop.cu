// Half of the remaining threads return in each round, and the rest go on meeting.
// launch: --grid 2 --block 128 out=zeros:2
// expect: out=[8128, 8128]
__global__ void sum(int* out) {
    __shared__ int partial[128];
    int t = threadIdx.x;
    partial[t] = t;
    for (int half = 64; half > 0; half >>= 1) {
        __syncthreads();
        if (t >= half) return;
        partial[t] += partial[t + half];
    }
    out[blockIdx.x] = partial[0];
}
