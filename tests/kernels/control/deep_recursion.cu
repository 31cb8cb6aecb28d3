// Recursion with small frames goes thousands of calls deep, in a kernel that also has a barrier.
// launch: --grid 1 --block 3 out=zeros:3 depth=3000
// refused: recursion
// expect: out[i] = (3002 - i) * (3003 - i) / 2
// path: scalar
__device__ void add_down_from(int n, int* total) {
    if (n == 0) return;
    add_down_from(n - 1, total);
    *total += n;
}

__global__ void triangles(int* out, int depth) {
    __shared__ int totals[3];
    int total = 0;
    add_down_from(depth + threadIdx.x, &total);
    totals[threadIdx.x] = total;
    __syncthreads();
    out[threadIdx.x] = totals[2 - threadIdx.x];
}
