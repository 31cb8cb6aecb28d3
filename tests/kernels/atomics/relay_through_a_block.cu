// Each thread spins until the one after it is done, across lanes and across warps.
// launch: --grid 2 --block 70 out=zeros:140
// refused: waiting
// expect: out[i] = 69 - i % 70
// path: scalar
__global__ void relay(int* out) {
    __shared__ volatile int turn, order;
    if (threadIdx.x == 0) turn = blockDim.x - 1, order = 0;
    __syncthreads();
    while (turn != threadIdx.x) {}
    out[blockIdx.x * blockDim.x + threadIdx.x] = order;
    order = order + 1;
    __threadfence_block();
    turn = threadIdx.x - 1;
}
