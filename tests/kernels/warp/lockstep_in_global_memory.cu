// The same reliance on lockstep, through a volatile pointer to global memory.
// launch: --grid 3 --block 64 data=range:192 out=zeros:3
// expect: out=[2016, 6112, 10208]
// finds: race
__global__ void reduce(int* data, int* out) {
    int t = threadIdx.x;
    int* part = data + blockIdx.x * blockDim.x;
    if (t < 32) {
        volatile int* cells = part;
        for (int offset = 32; offset > 0; offset >>= 1) cells[t] += cells[t + offset];
    }
    if (t == 0) out[blockIdx.x] = part[0];
}
