// A variable that only lane 0 has set is broadcast to the rest.
// launch: --grid 1 --block 96 in=[11,22,33] out=zeros:96
// expect: out=[11 x 32, 22 x 32, 33 x 32]
__global__ void broadcast(const int* in, int* out) {
    int value;
    if ((threadIdx.x & 31) == 0) value = in[threadIdx.x >> 5];
    out[threadIdx.x] = __shfl_sync(0xffffffff, value, 0);
}
