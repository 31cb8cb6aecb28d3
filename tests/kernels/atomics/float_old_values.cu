// A float addition returns the value before it.
// launch: --grid 3 --block 40 total=zeros:1 seen=zeros:120
// expect: seen=[1 x 120]
__global__ void add(float* total, int* seen) { seen[(int)(atomicAdd(total, 0.5f) * 2)]++; }
