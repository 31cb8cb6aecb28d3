// Each round of a block-stride loop reads what the thread stored in the round before.
// launch: --grid 1 --block 36 data=zeros:300 n=300
// expect: data[i] = (1 << i / 36) - 1
__global__ void chain(int* data, int n) {
    for (int i = threadIdx.x + blockDim.x; i < n; i += blockDim.x)
        data[i] = 2 * data[i - blockDim.x] + 1;
}
