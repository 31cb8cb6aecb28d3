// Lanes that have returned do not hold up a vote or a shuffle.
// launch: --grid 1 --block 64 ballots=zeros:64 firsts=zeros:64 n=44
// expect: ballots=[0xffffffff x 32, 0xfff x 12, 0 x 20]
// expect: firsts=[100 x 32, 132 x 12, 0 x 20]
__global__ void survivors(unsigned* ballots, int* firsts, int n) {
    int t = threadIdx.x;
    if (t >= n) return;
    ballots[t] = __ballot_sync(0xffffffff, 1);
    firsts[t] = __shfl_sync(0xffffffff, 100 + t, 0);
}
