// Each block takes its own case, and each case has its own barriers.
// launch: --grid 3 --block 20 out=zeros:60
// expect: out[i] = i < 20 ? 19 - i : i < 40 ? (i + 1) % 20 : i % 20
__global__ void by_block(int* out) {
    __shared__ int cells[20];
    int t = threadIdx.x, value = t;
    cells[t] = t;
    switch (blockIdx.x) {
    case 0:
        __syncthreads();
        value = cells[19 - t];
        break;
    case 1:
        __syncthreads();
        value = cells[(t + 1) % 20];
        break;
    }
    out[blockIdx.x * 20 + t] = value;
}
