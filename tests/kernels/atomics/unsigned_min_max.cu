// The unsigned forms compare without a sign.
// launch: --grid 2 --block 33 cells=[4294967295,0]
// expect: cells=[5, 4294967295]
__global__ void extremes(unsigned* cells) {
    unsigned value = threadIdx.x % 2 ? 0u - threadIdx.x : threadIdx.x + 5;
    atomicMin(cells, value);
    atomicMax(cells + 1, value);
}
