// Shuffles and votes without a mask, as in textbooks from before CUDA 9.
// launch: --grid 1 --block 64 sums=zeros:64 ballots=zeros:64 others=zeros:64
// expect: sums=[496 x 32, 1520 x 32]
// expect: ballots=[0xf x 32, 0 x 32]
// expect: others[i] = (i % 32 ? i - 1 : i) + (i ^ 2) + (i < 32 ? 1000 : 2000)
__global__ void old(int* sums, unsigned* ballots, int* others) {
    int t = threadIdx.x, sum = t;
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down(sum, offset);
    sums[t] = __shfl(sum, 0);
    ballots[t] = __ballot(t < 4);
    others[t] = __shfl_up(t, 1) + __shfl_xor(t, 2) + 1000 * __any(t == 7) + 2000 * __all(t > 7);
}
