// Data that flags, locks and counters hand from thread to thread.

// launch: --grid 5 --block 40 partial=zeros:5 count=zeros:1 total=zeros:1
__global__ void last_block_sums(int* partial, unsigned* count, int* total) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = blockIdx.x;
        __threadfence();
        is_last = atomicInc(count, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
    if (is_last && threadIdx.x == 39) *count = 0;
}

// launch: --grid 3 --block 40 data=zeros:120 count=zeros:1 out=zeros:40
__global__ void every_thread_fences(int* data, unsigned* count, int* out) {
    data[blockIdx.x * 40 + threadIdx.x] = 1;
    __threadfence();
    __syncthreads();
    if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(count, 1) == 2))
        out[threadIdx.x] = data[39 - threadIdx.x];
}

// launch: --grid 3 --block 1 partial=zeros:3 count=zeros:1 total=zeros:1
__global__ void no_fence(int* partial, unsigned* count, int* total) {
    partial[blockIdx.x] = 1;                            // <- race
    if (atomicAdd(count, 1) == 2) *total = partial[0];  // <- race
}

// launch: --grid 3 --block 1 partial=zeros:3 count=zeros:1 total=zeros:1
__global__ void fence_too_early(int* partial, unsigned* count, int* total) {
    __threadfence();
    partial[blockIdx.x] = 1;                            // <- race
    if (atomicAdd(count, 1) == 2) *total = partial[0];  // <- race
}

// launch: --grid 3 --block 1 partial=zeros:3 count=zeros:1 total=zeros:1
__global__ void fence_too_narrow(int* partial, unsigned* count, int* total) {
    partial[blockIdx.x] = 1;  // <- race
    __threadfence_block();
    if (atomicAdd(count, 1) == 2) *total = partial[0];  // <- race
}

// launch: --grid 3 --block 1 partial=zeros:3 count=zeros:1 total=zeros:1
__global__ void last_by_index(int* partial, unsigned* count, int* total) {
    partial[blockIdx.x] = 1;  // <- race
    __threadfence();
    atomicAdd(count, 1);
    if (blockIdx.x == 2) *total = partial[0];  // <- race
}

// launch: --grid 3 --block 40 lock=zeros:1 total=zeros:1
__global__ void spin_lock(int* lock, int* total) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(lock, 0);
}

// launch: --grid 2 --block 40 out=zeros:2
__global__ void spin_lock_in_a_block(int* out) {
    __shared__ int lock, total;
    if (threadIdx.x == 0) lock = total = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicExch(&lock, 1) == 0) {
            total += 1;
            __threadfence_block();
            *(volatile int*)&lock = 0;
            done = true;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total + lock;
}

// launch: --grid 2 --block 1 lock=zeros:1 total=zeros:1
__global__ void lock_without_a_fence(int* lock, int* total) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    *total += 1;  // <- race
    atomicExch(lock, 0);
}

// launch: --grid 2 --block 1 locks=zeros:2 total=zeros:1
__global__ void different_locks(int* locks, int* total) {
    while (atomicCAS(&locks[blockIdx.x], 0, 1) != 0) {}
    *total += 1;  // <- race
    __threadfence();
    atomicExch(&locks[blockIdx.x], 0);
}

// launch: --grid 40 --block 33 sums=zeros:41 ready=zeros:41
__global__ void chain_of_blocks(volatile int* sums, volatile int* ready) {
    if (threadIdx.x > 0) return;
    while (blockIdx.x > 0 && !ready[blockIdx.x]) {}
    sums[blockIdx.x + 1] = sums[blockIdx.x] + sums[blockIdx.x / 2] + 1;
    __threadfence();
    ready[blockIdx.x + 1] = 1;
}

// launch: --grid 2 --block 1 data=zeros:2 ready=zeros:1
__global__ void flag_without_a_fence(volatile int* data, volatile int* ready) {
    if (blockIdx.x == 0) {
        data[0] = 7;  // <- race
        *ready = 1;
    } else {
        while (!*ready) {}
        data[1] = data[0];  // <- race
    }
}

// Each block waits for later ones too, as it can on a GPU that holds them all.
// launch: --grid 3 --block 40 data=zeros:120 arrived=zeros:1 out=zeros:120
__global__ void barrier_for_the_grid(int* data, int* arrived, int* out) {
    __shared__ int own[40];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = own[threadIdx.x] = out[i] + i;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {}
    }
    __syncthreads();
    out[i] = data[119 - i] + own[39 - threadIdx.x];
}

// launch: --grid 1 --block 64 out=zeros:1
__global__ void flag_between_warps(int* out) {
    __shared__ volatile int ready;
    __shared__ int data;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 40) {
        data = 7;
        __threadfence_block();
        ready = 1;
    } else if (threadIdx.x == 0) {
        while (ready == 0) {}
        *out = data;
    }
}

// launch: --grid 1 --block 64 ready=zeros:1
__global__ void flag_is_not_volatile(int* ready) {
    if (threadIdx.x == 40) *ready = 1;           // <- race
    if (threadIdx.x == 0) while (*ready == 0) {}  // <- race
}

// launch: --grid 4 --block 32 keys=range:128 found=zeros:1 at=zeros:1
__global__ void flag_ends_a_search(const int* keys, volatile int* found, int* at) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (*found) return;
    if (keys[i] == 70) *at = i, *found = 1;
}
