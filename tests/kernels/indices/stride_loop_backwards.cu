// A block-stride loop that counts down, and one with an inclusive end.
// launch: --grid 1 --block 48 down=zeros:205 up=zeros:205 n=200
// expect: down[i] = i < 200 ? (199 - i) / 48 + 1 : 0
// expect: up[i] = i >= 3 && i <= 200 ? (i - 3) / 48 + 1 : 0
__global__ void rounds(int* down, int* up, int n) {
    int round = 0;
    for (int i = n - 1 - threadIdx.x; i >= 0; i -= blockDim.x) down[i] = ++round;
    round = 0;
    for (int i = threadIdx.x + 3; i <= n; i += blockDim.x) up[i] = ++round;
}
