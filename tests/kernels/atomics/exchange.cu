// Every value that is swapped in comes out once, or stays.
// launch: --grid 3 --block 30 cell=[90] real=[90] seen=zeros:91 done=zeros:1
// refused: fence
// expect: seen=[2 x 91]
__global__ void swap(int* cell, float* real, int* seen, unsigned* done) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&seen[atomicExch(cell, i)], 1);
    atomicAdd(&seen[(int)atomicExch(real, (float)i)], 1);
    __threadfence();
    if (atomicAdd(done, 1) == 89) {
        atomicAdd(&seen[atomicExch(cell, 0)], 1);
        atomicAdd(&seen[(int)atomicExch(real, 0.0f)], 1);
    }
}
