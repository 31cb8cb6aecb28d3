// One address for all threads is written only by those that reach the store.
// launch: --grid 1 --block 100 in=range:100 found=[-1,-1] wanted=77
// expect: found=[77, -1]
__global__ void find(const int* in, int* found, int wanted) {
    if (in[threadIdx.x] == wanted) found[0] = threadIdx.x;
    if (in[threadIdx.x] < 0) found[1] = 1;
}
