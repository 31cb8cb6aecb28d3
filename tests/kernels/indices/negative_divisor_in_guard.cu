// A guard divides the index by a negative number, in a kernel that is best run thread by thread.
// launch: --grid 1 --block 64 counts=zeros:256 divisor=-10
// expect: counts[i] = i % 64 >= 20 && i % 64 < 30
// launch: --grid 1 --block 64 counts=zeros:256 divisor=-1
// expect: counts[i] = i % 64 == 2
__global__ void third_group(int* counts, int divisor) {
    int i = threadIdx.x;
    if (i / divisor == -2)
        for (int k = 0; k < 256; k += 64) atomicAdd(&counts[k + i], 1);
}
