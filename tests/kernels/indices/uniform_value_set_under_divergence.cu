// A value that is the same for every thread that computes it differs once the arms join.
// launch: --grid 1 --block 50 table=range:100 out=zeros:50 n=9
// expect: out[i] = i % 4 == 1 ? 27 + 2700 : 2 + 200
__global__ void join(const int* table, int* out, int n) {
    int count = 2;
    if (threadIdx.x % 4 == 1) count = 3 * n;
    __syncthreads();
    int sum = table[count];
    for (int k = 0; k < count; k++) sum += 100;
    out[threadIdx.x] = sum;
}
