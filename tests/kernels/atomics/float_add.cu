// Floats and doubles add atomically in global and shared memory.
// launch: --grid 8 --block 100 single=zeros:2 wide=zeros:1
// refused: wide atomics
// expect: single=[19800, 200]
// expect: wide=[3435973837200]
__global__ void add(float* single, double* wide) {
    __shared__ float partial;
    if (threadIdx.x == 0) partial = 0;
    __syncthreads();
    atomicAdd(single, threadIdx.x * 0.5f);
    atomicAdd(&partial, 0.25f);
    atomicAdd(wide, 4294967296.5);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(single + 1, partial);
}
