// A block with rows fills a tile in one loop over its threads' ranks, or over what is not quite those.
// launch: --kernel by_name --grid 2 --block 16,5 out=zeros:800
// expect: out[i] = i / 400 * 10000 + i % 400 / 20 * 100 + i % 20
// launch: --kernel by_name --grid 2 --block 8,4,3 out=zeros:800
// expect: out[i] = 3 * (i / 400 * 10000 + i % 400 / 20 * 100 + i % 20)
// launch: --kernel by_number --grid 1 --block 16,4 out=zeros:200
// expect: out[i] = i + 1
// launch: --kernel by_number --grid 1 --block 12,4 out=zeros:200
// expect: out[i] = i % 16 < 12 ? i + 1 : 0
__global__ void by_name(int* out) {
    for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < 400; i += blockDim.x * blockDim.y)
        atomicAdd(&out[blockIdx.x * 400 + i], blockIdx.x * 10000 + i / 20 * 100 + i % 20);
}

__global__ void by_number(int* out) {
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 200; i += 64) out[i] = i + 1;
}
