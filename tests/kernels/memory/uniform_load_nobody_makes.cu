// A load with the same address for every thread is skipped when no thread reaches it.
// launch: --grid 1 --block 40 flags=zeros:40 missing=null out=zeros:40 n=0
// expect: out=[7 x 40]
__global__ void skip(const int* flags, const int* missing, int* out, int n) {
    int value = 7;
    if (flags[threadIdx.x]) value = *missing;
    for (int k = 0; k < n; k++) value += missing[3];
    out[threadIdx.x] = value;
}
