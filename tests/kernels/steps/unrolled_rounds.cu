// A loop leaves after each number of rounds, with values that trade places in every round.
// launch: --grid 11 --block 32 out=zeros:352
// expect: out[i] = i / 32 % 2 == 0 ? (i + i / 64 * 3) * 1000 + 1 + i / 64 * 3 : (1 + (i / 32 + 1) / 2 * 3) * 1000 + i + i / 64 * 3
__global__ void trade(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, a = i, b = 1;
    for (int round = 0; round < blockIdx.x; round++) {
        int next = b + 3;
        b = a;
        a = next;
    }
    out[i] = a * 1000 + b;
}
