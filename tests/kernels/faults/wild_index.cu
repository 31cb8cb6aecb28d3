// One thread's index lies far outside memory. The device is still usable afterwards.
// launch: --grid 2 --block 64 index=zeros:128 out=zeros:128
// given: index[i] = i == 77 ? 900000000 : i
// fault: access
// launch: --grid 2 --block 64 index=range:128 out=zeros:128
// expect: out=[1 x 128]
__global__ void scatter(const int* index, int* out) {
    int target = index[blockIdx.x * blockDim.x + threadIdx.x];
    out[target] = 1;  // <- here
}
