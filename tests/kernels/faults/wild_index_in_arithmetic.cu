// A wild access beside float arithmetic has its own line.
// launch: --grid 1 --block 4 x=range:4 y=range:4 out=zeros:4 at=100000000
// fault: access
// launch: --grid 1 --block 4 x=range:4 y=range:4 out=zeros:4 at=-100000000
// fault: access
// launch: --grid 1 --block 4 x=range:4 y=range:4 out=zeros:4 at=3
// expect: out=[3, 4, 5, 6]
__global__ void add(const float* x, const float* y, float* out, int at) {
    float a = x[threadIdx.x];
    float b = y[at];  // <- here
    out[threadIdx.x] = a + b;
}
