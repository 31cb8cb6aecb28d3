// As on a GPU, a count past the width shifts everything out.
// launch: --grid 1 --block 4 counts=[31,32,33,200] left=zeros:4 right=zeros:4
// expect: left=[0x80000000, 0, 0, 0]
// expect: right=[-1, -1, -1, -1]
__global__ void shift(const int* counts, unsigned* left, int* right) {
    left[threadIdx.x] = 1u << counts[threadIdx.x];
    right[threadIdx.x] = -1000 >> counts[threadIdx.x];
}
