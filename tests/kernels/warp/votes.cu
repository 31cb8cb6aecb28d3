// Votes are taken in each warp separately.
// launch: --grid 1 --block 96 ballots=zeros:96 any=zeros:96 all=zeros:96
// expect: ballots=[0xffffffff x 32, 0xff x 32, 0 x 32]
// expect: any=[1 x 64, 0 x 32]
// expect: all=[1 x 32, 0 x 64]
__global__ void vote(unsigned* ballots, int* any, int* all) {
    int t = threadIdx.x;
    ballots[t] = __ballot_sync(0xffffffff, t < 40);
    any[t] = __any_sync(0xffffffff, t < 40) != 0;
    all[t] = __all_sync(0xffffffff, t < 40) != 0;
}
