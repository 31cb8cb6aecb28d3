// __device__ variables start with their initialisers, or as zero, and every block shares them.
// launch: --grid 4 --block 33
// expect: visits=[137]
// expect: last=[32, 65, 98, 131, 0]
__device__ int visits = 5;
__device__ long long last[5];

__global__ void visit() {
    atomicAdd(&visits, 1);
    if (threadIdx.x == blockDim.x - 1) last[blockIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
}
