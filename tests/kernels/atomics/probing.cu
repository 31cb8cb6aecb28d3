// These loops stay on a slot only in their last round, so they never wait and keep their lanes.
//
// launch: --kernel with_flag --grid 2 --block 32 slots=zeros:64 n=64
// expect: slots=[1 x 64]
//
// launch: --kernel with_old_value --grid 2 --block 32 slots=zeros:64 n=64
// expect: slots=[1 x 64]
//
// launch: --kernel with_returns --grid 2 --block 32 slots=zeros:64 n=64
// expect: slots=[1 x 64]
//
// launch: --kernel with_two_tests --grid 2 --block 32 slots=zeros:64 n=64
// expect: slots=[1 x 64]

__global__ void with_flag(int* slots, int n) {
    int slot = threadIdx.x / 4;
    for (bool done = false; !done;) {
        if (atomicCAS(&slots[slot], 0, 1) == 0) done = true;
        else slot = (slot + 1) % n;
    }
}

__global__ void with_old_value(int* slots, int n) {
    int slot = threadIdx.x / 4, old = -1;
    while (old != 0 && old != n) {
        old = atomicExch(&slots[slot], 1);
        if (old != 0 && old != n) slot = (slot + 1) % n;
    }
}

__device__ int insert(int* slots, int slot, int n) {
    for (int step = 1;; step++) {
        if (atomicOr(&slots[slot], 0) == 0) {
            int old = atomicCAS(&slots[slot], 0, 1);
            if (old == 0) return slot;
            if (old == n) return -1;
        }
        slot = (slot + step) & (n - 1);
    }
}

__global__ void with_returns(int* slots, int n) { insert(slots, threadIdx.x / 4, n); }

__global__ void with_two_tests(int* slots, int n) {
    int slot = threadIdx.x / 4, placed = 0;
    do {
        int old = atomicCAS(&slots[slot], 0, 1);
        placed = old == 0 ? 1 : 0;
        slot += old != 0;
    } while (!placed && slot < n);
}
