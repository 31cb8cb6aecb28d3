// Each thread takes whichever of three locks is free, and gives it back after the loop.
//
// launch: --grid 2 --block 40 locks=zeros:3 uses=zeros:3 total=zeros:1 n=3
// path: scalar
// refused: waiting
// expect: locks=[0, 0, 0]
// expect: total=[80]
__global__ void borrow(int* locks, volatile int* uses, int* total, int n) {
    int k = threadIdx.x;
    while (atomicCAS(&locks[k % n], 0, 1) != 0) k++;
    __threadfence();
    int before = uses[k % n];
    uses[k % n] = before + 1;
    atomicAdd(total, uses[k % n] - before);
    __threadfence();
    atomicExch(&locks[k % n], 0);
}
