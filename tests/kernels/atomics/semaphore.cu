// A thread that finds the semaphore taken puts its count back, and waits for the holder.
// launch: --grid 1 --block 3 permits=[1] total=zeros:1
// expect: permits=[1]
// expect: total=[6]
// path: scalar
// refused: waiting
__global__ void take_turns(int* permits, int* total) {
    while (atomicSub(permits, 1) <= 0) atomicAdd(permits, 1);
    atomicAdd(total, threadIdx.x + 1);
    atomicAdd(permits, 1);
}
