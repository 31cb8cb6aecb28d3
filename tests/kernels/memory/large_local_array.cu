// A kilobyte of local memory for each thread.
// launch: --grid 2 --block 40 out=zeros:80
// expect: out[i] = 256 * i + 32640
__global__ void shuffle_and_sum(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int values[256];
    for (int k = 0; k < 256; k++) values[(k * 5 + i) % 256] = i + k;
    int sum = 0;
    for (int value : values) sum += value;
    out[i] = sum;
}
