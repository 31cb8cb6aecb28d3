// A block of any size runs each of its threads once, and no others.
// launch: --grid 5 --block 1 out=zeros:8
// expect: out=[1 x 5, 0, 0, 0]
// launch: --grid 5 --block 3 out=zeros:64
// expect: out=[1 x 15, 0 x 49]
// launch: --grid 3 --block 33 out=zeros:160
// expect: out=[1 x 99, 0 x 61]
// launch: --grid 2 --block 1023 out=zeros:2100
// expect: out=[1 x 2046, 0 x 54]
__global__ void visit(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
