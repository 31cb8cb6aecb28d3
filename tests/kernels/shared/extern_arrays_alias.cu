// Every extern array starts at the same address, wherever it is declared.
// launch: --grid 1 --block 8 --shared 32 out=zeros:8
// expect: out[i] = (7 - i) * 257
extern __shared__ unsigned words[];

__device__ void put(int index, unsigned char value) {
    extern __shared__ unsigned char bytes[];
    bytes[index] = value;
}

__global__ void alias(unsigned* out) {
    int t = threadIdx.x;
    for (int k = 0; k < 4; k++) put(4 * t + k, k < 2 ? t : 0);
    __syncthreads();
    out[t] = words[7 - t];
}
