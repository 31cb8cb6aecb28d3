// Exactly one thread wins each compare-and-swap.
// launch: --grid 4 --block 45 owners=zeros:7 wins=zeros:7
// expect: wins=[1 x 7]
__global__ void claim(int* owners, int* wins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (atomicCAS(&owners[i % 7], 0, i + 1) == 0) atomicAdd(&wins[i % 7], 1);
}
