// Guards with each kind of comparison pick exactly their threads.
// launch: --grid 2 --block 70 out=zeros:140 low=13 high=101
// expect: out[i] = (i > 13 && i <= 101) + 2 * (i >= 101) + 4 * (i == 13) + 8 * (i != 101)
//   + 16 * (3 * i + 1 < 101) + 32 * (101 - i > 13)
__global__ void classify(int* out, int low, int high) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > low && i <= high) out[i] += 1;
    if (i >= high) out[i] += 2;
    if (i == low) out[i] += 4;
    if (i != high) out[i] += 8;
    if (3 * i + 1 < high) out[i] += 16;
    if (high - i > low) out[i] += 32;
}
