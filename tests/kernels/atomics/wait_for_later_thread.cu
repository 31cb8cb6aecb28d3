// Each thread waits for the next one of its own block.
// launch: --grid 2 --block 40 out=zeros:80
// refused: waiting
// expect: out[i] = 39 - i % 40
// path: scalar
__global__ void relay(int* out) {
    __shared__ int turn;
    int place = blockDim.x - 1 - threadIdx.x;
    if (threadIdx.x == 0) turn = 0;
    __syncthreads();
    while (atomicAdd(&turn, 0) != place) {}
    out[blockIdx.x * blockDim.x + threadIdx.x] = atomicAdd(&turn, 1);
}
