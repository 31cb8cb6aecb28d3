// Threads that add different amounts get ranges that do not overlap.
// launch: --grid 4 --block 50 next=zeros:1 taken=zeros:410
// expect: next=[400]
// expect: taken=[1 x 400, 0 x 10]
__global__ void reserve(unsigned* next, int* taken) {
    unsigned count = threadIdx.x % 5;
    unsigned first = atomicAdd(next, count);
    for (unsigned k = 0; k < count; k++) taken[first + k] += 1;
}
