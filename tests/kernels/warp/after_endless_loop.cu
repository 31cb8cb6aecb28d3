// The code after a loop that turns out to have no exit still uses the loop's results.
// launch: --grid 1 --block 32 out=zeros:32 stuck=0
// expect: out[i] = i + 1
__global__ void sum_forever(int* out, int stuck) {
    int sum = threadIdx.x;
    if (stuck) {
        for (int offset = 16; offset > 0;) sum += __shfl_down_sync(~0u, sum, offset);
    }
    out[threadIdx.x] = sum + 1;
}
