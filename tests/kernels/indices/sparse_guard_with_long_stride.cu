// Threads that fail a guard would have addresses far outside memory.
// launch: --grid 1 --block 64 data=[5] stride=50000000 only=37
// expect: data=[42]
__global__ void one(int* data, long long stride, int only) {
    long long distance = (int)threadIdx.x - only;
    if (distance * distance == 0) data[distance * stride] += threadIdx.x;
}
