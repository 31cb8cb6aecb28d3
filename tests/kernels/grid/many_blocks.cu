// A grid may have more than 65,535 blocks in x.
// launch: --grid 70000 --block 1 out=zeros:70000
// expect: out[i] = 70000 - i
__global__ void count_down(int* out) { out[blockIdx.x] = gridDim.x - blockIdx.x; }
