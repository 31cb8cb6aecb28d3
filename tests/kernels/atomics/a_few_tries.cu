// A loop of a few rounds is no wait, though an atomic may end it early.
// launch: --grid 1 --block 4 best=[0,5,0,9] rounds=zeros:4
// expect: rounds=[4, 1, 2, 1]
__global__ void raise(int* best, int* rounds) {
    int tries = 0, seen;
    do {
        seen = atomicMax(&best[threadIdx.x], 2 * threadIdx.x);
    } while (++tries < 4 && seen < 3);
    rounds[threadIdx.x] = tries;
}
