// Every third thread returns, as does the whole of one block.
// launch: --grid 3 --block 60 out=zeros:180
// expect: out[i] = i / 60 == 1 || i % 3 == 0 ? 0 : (i + 3) % 60
__global__ void survivors(int* out) {
    __shared__ int cells[60];
    int t = threadIdx.x;
    if (blockIdx.x == 1 || t % 3 == 0) return;
    cells[t] = t;
    __syncthreads();
    out[blockIdx.x * 60 + t] = cells[(t + 3) % 60];
}
