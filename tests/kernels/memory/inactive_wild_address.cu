// A thread that skips an access never touches its address, however wild.
// launch: --grid 1 --block 64 index=zeros:64 data=range:64
// given: index[i] = i % 3 ? 900000000 : i
// expect: data[i] = i % 3 ? i : 2 * i
__global__ void guarded(const int* index, int* data) {
    int j = index[threadIdx.x];
    if (j < 64) data[j] *= 2;
}
