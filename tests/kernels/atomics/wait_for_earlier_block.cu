// Each block spins until the one before it has written, so blocks must start in ascending order.
// launch: --grid 40 --block 16 sums=zeros:40 out=zeros:640
// refused: waiting
// expect: out[i] = (i / 16 + 1) * (i / 16 + 2) / 2
// path: scalar
__global__ void chain(volatile int* sums, int* out) {
    __shared__ int sum;
    if (threadIdx.x == 0) {
        int before = 0;
        if (blockIdx.x > 0)
            while ((before = sums[blockIdx.x - 1]) == 0) {}
        sums[blockIdx.x] = sum = before + blockIdx.x + 1;
    }
    __syncthreads();
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
