// A request that does not fit gives null, and takes nothing from the lanes beside it.
//
// launch: --grid 1 --block 8 got=zeros:8
// refused: heap
// expect: got=[0, 1, 0, 1, 0, 1, 0, 1]
__global__ void ask(int* got) {
    size_t sizes[] = {9 << 20, 6 << 20, ~size_t(0), 1, size_t(1) << 32, 1 << 20, 1 << 30, 100};
    void* block = malloc(sizes[threadIdx.x]);
    got[threadIdx.x] = block != nullptr;
    __syncthreads();
    free(block);
}
