// Threads and blocks are numbered with x changing fastest, then y, then z.
// launch: --grid 2,3,2 --block 3,5,2 threads=zeros:360 blocks=zeros:360
// expect: threads[i] = i % 3 + i / 3 % 5 * 100 + i / 15 % 2 * 10000
// expect: blocks[i] = i / 30 % 2 + i / 60 % 3 * 100 + i / 180 * 10000
// launch: --grid 1,1,3 --block 8,4,4 threads=zeros:384 blocks=zeros:384
// expect: threads[i] = i % 8 + i / 8 % 4 * 100 + i / 32 % 4 * 10000
// expect: blocks[i] = i / 128 * 10000
__global__ void number(int* threads, int* blocks) {
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int i = block * blockDim.x * blockDim.y * blockDim.z + thread;
    threads[i] = threadIdx.x + threadIdx.y * 100 + threadIdx.z * 10000;
    blocks[i] = blockIdx.x + blockIdx.y * 100 + blockIdx.z * 10000;
}
