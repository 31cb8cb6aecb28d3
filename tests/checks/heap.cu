// Blocks from the device heap.

// launch: --grid 1 --block 2
__global__ void into_the_next_block() {
    int *first = (int*)malloc(16), *second = (int*)malloc(16);
    first[4] = 1;  // <- out-of-bounds
    free(first), free(second);
}

// The memory has a new owner by then.
// launch: --grid 1 --block 1
__global__ void freed_and_reused() {
    int* old = new int(1);
    delete old;
    int* fresh = new int(2);
    *old = 3;  // <- use-after-free
    delete fresh;
}

// launch: --grid 1 --block 1 out=zeros:1
__global__ void starts_unset(int* out) {
    int* block = (int*)malloc(8);
    block[0] = 1;
    *out = block[1];  // <- uninitialized
    free(block);
}

// launch: --grid 1 --block 2
__global__ void shared_between_threads() {
    __shared__ int* block;
    if (threadIdx.x == 0) block = (int*)malloc(4);
    __syncthreads();
    *block = threadIdx.x;  // <- race
}

// launch: --grid 3 --block 40 out=zeros:120
__global__ void each_thread_reuses_memory(int* out) {
    int* own = (int*)malloc(4 + threadIdx.x);
    *own = threadIdx.x;
    out[blockIdx.x * 40 + threadIdx.x] = *own;
    free(own);
}
