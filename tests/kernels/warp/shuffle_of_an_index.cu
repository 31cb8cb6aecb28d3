// A shuffled index no longer rises with the thread, and a shuffled constant stays as it is.
// launch: --grid 1 --block 64 table=range:64 out=zeros:64 n=1000
// expect: out[i] = i / 32 * 32 + 31 - i % 32 + 1000
__global__ void reverse(const int* table, int* out, int n) {
    int index = __shfl_sync(0xffffffff, (int)threadIdx.x, 31 - threadIdx.x % 32);
    out[threadIdx.x] = table[index] + __shfl_down_sync(0xffffffff, n, 3);
}
