// Neighbouring elements of one thread are stored under different conditions, and one twice.
// launch: --grid 1 --block 37 out=range:148
// expect: out[i] = i % 4 == 0 ? -2 : i % 4 == 1 && i / 4 % 2 ? -3 : i % 4 == 3 && i < 80 ? -2 : i
__global__ void fields(int* out) {
    int* mine = out + 4 * threadIdx.x;
    mine[0] = -1;
    if (threadIdx.x % 2) mine[1] = mine[0] - 2;
    mine[0] = -2;
    if (threadIdx.x < 20) mine[3] = mine[0];
}
