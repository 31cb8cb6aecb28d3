// Lanes that the block lacks do not vote.
// launch: --grid 2 --block 41 ballots=zeros:82 all=zeros:82
// expect: ballots[i] = i % 41 < 32 ? 0xffffffff : 0x1ff
// expect: all=[1 x 82]
__global__ void vote(unsigned* ballots, int* all) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    ballots[i] = __ballot_sync(0xffffffff, true);
    all[i] = __all_sync(0xffffffff, threadIdx.x < 41) != 0;
}
