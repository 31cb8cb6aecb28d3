// A loop's bound is in memory that the loop itself changes, through another index.
// launch: --grid 1 --block 10 cells=zeros:80 out=zeros:10
// given: cells[i] = 7
// expect: out[i] = i % 8 < 3 ? 3 : min(i % 8 + 1, 7)
__global__ void shrink(int* cells, int* out) {
    int* row = cells + 8 * threadIdx.x;
    int k = 0;
    for (; k < row[threadIdx.x % 8]; k++) row[k] = 3;
    out[threadIdx.x] = k;
}
