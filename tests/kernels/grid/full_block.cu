// All 1,024 threads of a block meet at a barrier, whatever its shape.
// launch: --grid 2 --block 1024 out=zeros:2048
// expect: out[i] = 1023 - i % 1024
// launch: --grid 1 --block 32,32 out=zeros:1024
// expect: out[i] = 1023 - i
// launch: --grid 1 --block 4,4,64 out=zeros:1024
// expect: out[i] = 1023 - i
__global__ void mirror(int* out) {
    __shared__ int ranks[1024];
    int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    ranks[rank] = rank;
    __syncthreads();
    out[blockIdx.x * 1024 + rank] = ranks[1023 - rank];
}
