// A thread's array keeps its contents while other threads run.
// launch: --grid 1 --block 70 out=zeros:70 n=6
// expect: out[i] = i * (i % 6) + 69 - i
__global__ void keep(int* out, int n) {
    __shared__ int staged[70];
    int t = threadIdx.x;
    short mine[8];
    for (int k = 0; k < n; k++) mine[k] = t * k;
    staged[t] = t;
    __syncthreads();
    out[t] = mine[t % n] + staged[69 - t];
}
