// Each thread has its own array, indexed by values that differ between threads.
// launch: --grid 2 --block 35 out=zeros:70
// expect: out[i] = i + i % 10 * (i % 10) + (i % 10 == i % 7 ? 1000 : 0)
__global__ void squares(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int table[10];
    for (int k = 0; k < 10; k++) table[k] = i + k * k;
    table[i % 7] += 1000;
    out[i] = table[i % 10];
}
