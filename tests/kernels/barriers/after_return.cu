// A thread that has returned does not hold up the barrier.
// launch: --grid 1 --block 4 out=zeros:4 n=3
// expect: out=[2, 1, 0, 0]
// launch: --grid 1 --block 128 out=zeros:128 n=75
// expect: out[i] = i < 75 ? 74 - i : 0
__global__ void reverse(int* out, int n) {
    __shared__ int staged[128];
    int t = threadIdx.x;
    if (t >= n) return;
    staged[t] = t;
    __syncthreads();
    out[t] = staged[n - 1 - t];
}
