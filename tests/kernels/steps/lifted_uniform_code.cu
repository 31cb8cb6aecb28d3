// Arithmetic that is the same in all threads leaves its branch, even one that guards a division.
// launch: --grid 2 --block 50 out=zeros:100 total=90 parts=4
// expect: out[i] = i % 2 ? 22 * (i / 50 + 1) + i % 50 : 0
// launch: --grid 2 --block 50 out=zeros:100 total=90 parts=0
// expect: out[i] = 0
__global__ void share(int* out, int total, int parts) {
    if (threadIdx.x % 2 && parts > 0)
        out[blockIdx.x * 50 + threadIdx.x] = total / parts * (blockIdx.x + 1) + threadIdx.x;
}
