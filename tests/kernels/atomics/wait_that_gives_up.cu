// A wait is still a wait if it counts its tries.
// launch: --grid 1 --block 2 flag=zeros:1 out=zeros:2
// expect: out=[7, 0]
// refused: waiting
// path: scalar
__global__ void wait(int* flag, int* out) {
    if (threadIdx.x == 0) {
        int seen = 0;
        for (int tries = 0; tries < 100000000 && seen == 0; tries++) seen = atomicAdd(flag, 0);
        out[0] = seen;
    } else {
        atomicExch(flag, 7);
    }
}
