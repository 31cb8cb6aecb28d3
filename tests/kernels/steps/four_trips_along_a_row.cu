// Each thread takes its row four elements at a time, and then what is left.
// launch: --grid 1 --block 37 matrix=range:407 out=zeros:37 first=0 columns=11
// expect: out[i] = 66 * 11 * i + 440
// launch: --grid 1 --block 37 matrix=range:111 out=zeros:37 first=0 columns=3
// expect: out[i] = 6 * 3 * i + 8
// launch: --grid 1 --block 37 matrix=range:1 out=zeros:37 first=0 columns=-2147483647
// expect: out[i] = 0
__global__ void weigh(const int* matrix, int* out, int first, int columns) {
    int sum = 0;
    for (int k = first; k < columns; k++) sum += (k + 1) * matrix[threadIdx.x * columns + k];
    out[threadIdx.x] = sum;
}
