// Indices that are cut by masks and shifts, from a start that is not aligned.
// launch: --grid 2 --block 96 table=range:512 out=zeros:192 start=5 bits=3
// expect: out[i] = ((i + 5) & 31) + (i + 5 >> 3) * 100 + ((i + 5) & ~3) * 10000 + ((i + 5) ^ 6)
// launch: --grid 2 --block 96 table=range:512 out=zeros:192 start=0 bits=6
// expect: out[i] = (i & 31) + (i >> 6) * 100 + (i & ~3) * 10000 + (i ^ 6)
__global__ void cut(const int* table, int* out, int start, int bits) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = i + start;
    out[i] = table[j & 31] + table[j >> bits] * 100 + table[j & ~3] * 10000 + table[j ^ 6];
}
