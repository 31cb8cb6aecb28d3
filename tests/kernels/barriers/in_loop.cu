// Values rotate through the block, one place for each round.
// launch: --grid 2 --block 50 out=zeros:100 rounds=7
// expect: out[i] = (i + 7) % 50
// launch: --grid 1 --block 50 out=zeros:50 rounds=0
// expect: out[i] = i
__global__ void rotate(int* out, int rounds) {
    __shared__ int ring[50];
    int t = threadIdx.x, value = t;
    for (int round = 0; round < rounds; round++) {
        ring[t] = value;
        __syncthreads();
        value = ring[(t + 1) % 50];
        __syncthreads();
    }
    out[blockIdx.x * 50 + t] = value;
}
