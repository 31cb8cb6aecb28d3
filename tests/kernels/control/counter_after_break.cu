// A counter that is the same for all threads inside the loop differs after a divergent break.
// launch: --grid 1 --block 70 limits=range:70 table=range:20 out=zeros:70 n=19
// expect: out[i] = 101 * min((i + 2) / 3, 19)
__global__ void first_reaching(const int* limits, const int* table, int* out, int n) {
    int k;
    for (k = 0; k < n; k++)
        if (3 * k >= limits[threadIdx.x]) break;
    out[threadIdx.x] = 100 * k + table[k];
}
