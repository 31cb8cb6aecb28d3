// Atomics on one address in a divergent loop, beside atomics on few addresses in a 2D block.
// launch: --grid 2,2 --block 10,7 total=zeros:1 by_row=zeros:7 by_column=zeros:10
// expect: total=[1260]
// expect: by_row=[180 x 7]
// expect: by_column[i] = 28 * i
__global__ void count(int* total, int* by_row, float* by_column) {
    for (int k = 0; k < threadIdx.x; k++) {
        atomicAdd(total, 1);
        atomicAdd(&by_row[threadIdx.y], 1);
        atomicAdd(&by_column[threadIdx.x], 1.0f);
    }
}
