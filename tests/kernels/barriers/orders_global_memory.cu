// A barrier orders the block's accesses to global memory too.
// launch: --grid 3 --block 100 scratch=zeros:300 out=zeros:300
// expect: out[i] = 3 * (99 - i % 100)
// expect: scratch=[-1 x 300]
__global__ void exchange(int* scratch, int* out) {
    int base = blockIdx.x * blockDim.x, t = threadIdx.x;
    scratch[base + t] = 3 * t;
    __syncthreads();
    int value = scratch[base + 99 - t];
    __syncthreads();
    scratch[base + t] = -1;
    out[base + t] = value;
}
