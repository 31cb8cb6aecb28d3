// Races that barriers, or atomics alone, would mend. Both lines of each are marked.
#include <cuda_fp16.h>

// launch: --grid 1 --block 64 out=zeros:64
__global__ void read_before_the_barrier(int* out) {
    __shared__ int values[64];
    values[threadIdx.x] = threadIdx.x;           // <- race
    out[threadIdx.x] = values[63 - threadIdx.x];  // <- race
}

// The values are all zero, so that no write changes anything.
// launch: --grid 1 --block 64 in=zeros:128 out=zeros:64
__global__ void overwritten_while_read(const int* in, int* out) {
    __shared__ int tile[64];
    for (int base = 0; base < 128; base += 64) {
        tile[threadIdx.x] = in[base + threadIdx.x];  // <- race
        __syncthreads();
        out[threadIdx.x] += tile[63 - threadIdx.x];  // <- race
    }
}

// Every thread reads, and only the last one writes.
// launch: --grid 1 --block 96 out=zeros:96
__global__ void last_reader_writes(int* out) {
    __shared__ int value;
    if (threadIdx.x == 0) value = 1;
    __syncthreads();
    out[threadIdx.x] = value;  // <- race
    __syncwarp();
    if (threadIdx.x == 95) value = 2;  // <- race
}

// launch: --grid 1 --block 32 out=zeros:1
__global__ void different_values(int* out) {
    *out = threadIdx.x;  // <- race
}

// launch: --grid 4 --block 1 total=zeros:1
__global__ void sum_between_blocks(int* total) {
    *total += 1;  // <- race
}

// launch: --grid 2 --block 32 a=range:64 out=zeros:64
__global__ void barrier_is_only_for_a_block(int* a, int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] *= 2;  // <- race
    __syncthreads();
    out[i] = a[63 - i];  // <- race
}

// launch: --grid 1 --block 64 a=range:65
__global__ void stencil_in_place(float* a) {
    float right = a[threadIdx.x + 1];  // <- race
    a[threadIdx.x] = right;            // <- race
}

// launch: --grid 1 --block 8 a=range:8 b=@a
__global__ void aliased_arguments(const int* a, int* b) {
    b[threadIdx.x] = a[7 - threadIdx.x];  // <- race
}

// launch: --grid 1 --block 64 keys=range:64
__device__ int bins[4];
__global__ void histogram_without_atomics(const int* keys) {
    bins[keys[threadIdx.x] % 4]++;  // <- race
}

// launch: --grid 2 --block 32 total=zeros:1
__global__ void cleared_by_the_first_block(int* total) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *total = 0;  // <- race
    __syncthreads();
    atomicAdd(total, 1);  // <- race
}

// launch: --grid 1 --block 64 out=zeros:1
__global__ void read_during_atomics(int* out) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 1);                   // <- race
    if (threadIdx.x == 63) *out = count;  // <- race
}

// launch: --grid 1 --block 32 in=range:32 out=zeros:1
__global__ void lockstep(const int* in, int* out) {
    __shared__ int sums[32];
    volatile int* v = sums;
    sums[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (int s = 16; s > 0; s /= 2)
        if (threadIdx.x < s) v[threadIdx.x] += v[threadIdx.x + s];  // <- race
    if (threadIdx.x == 0) *out = sums[0];
}

// launch: --grid 1 --block 64 out=zeros:64
__global__ void syncwarp_is_only_for_a_warp(int* out) {
    __shared__ int values[64];
    values[threadIdx.x] = 1;  // <- race
    __syncwarp();
    out[threadIdx.x] = values[threadIdx.x ^ 32];  // <- race
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void syncwarp_is_only_for_its_mask(int* out) {
    __shared__ int values[32];
    values[threadIdx.x] = 1;  // <- race
    __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
    out[threadIdx.x] = values[threadIdx.x ^ 16];  // <- race
}

// launch: --grid 1 --block 32 out=zeros:32
__global__ void shuffle_orders_nothing(int* out) {
    __shared__ int values[32];
    values[threadIdx.x] = 1;  // <- race
    int other = __shfl_xor_sync(~0u, threadIdx.x, 1);
    out[threadIdx.x] = values[other];  // <- race
}

// launch: --grid 1 --block 2 bytes=zeros:4
__global__ void byte_within_a_word(unsigned char* bytes) {
    if (threadIdx.x == 0) *(int*)bytes = -1;  // <- race
    else bytes[2] = 1;                        // <- race
}

// launch: --grid 1 --block 2 bits=zeros:1
struct Bits { unsigned low : 4, high : 4; };
__global__ void neighbouring_bit_fields(Bits* bits) {
    if (threadIdx.x == 0) bits->low = 1;  // <- race
    else bits->high = 1;                  // <- race
}

// launch: --grid 1 --block 32 --shared 256
__global__ void carved_arrays_overlap() {
    extern __shared__ int pool[];
    int *keys = pool, *values = pool + 16;
    keys[threadIdx.x] = 1;    // <- race
    values[threadIdx.x] = 2;  // <- race
}

// launch: --grid 1 --block 2 out=zeros:4
__global__ void inside_the_library(int* out) {
    memset(out, threadIdx.x + 1, 16);  // <- race
}

// launch: --grid 3 --block 64 in=range:192 found=zeros:1 out=zeros:192
__global__ void writes_of_one_value(const int* in, int* found, int* out) {
    __shared__ int block;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (in[i] % 5 == 0) *found = 1;
    block = blockIdx.x;
    out[i] = block;
}

// launch: --grid 2 --block 64 bytes=zeros:128 halves=zeros:128 pairs=zeros:64
__global__ void neighbours_within_a_word(unsigned char* bytes, short* halves, int2* pairs) {
    __shared__ bool flags[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bytes[i] += i, halves[i] -= i, flags[threadIdx.x] = i % 2;
    (blockIdx.x ? pairs[threadIdx.x].x : pairs[threadIdx.x].y) = flags[threadIdx.x];
}

// launch: --grid 2 --block 64 a=range:128
__global__ void barrier_orders_global_memory(int* a) {
    int* row = a + blockIdx.x * 64;
    int other = row[63 - threadIdx.x];
    __syncthreads();
    row[threadIdx.x] = other;
}

// launch: --grid 1 --block 64 out=zeros:64
__global__ void chains_of_syncwarp(int* out) {
    __shared__ int values[64];
    int lane = threadIdx.x % 32;
    values[threadIdx.x] = 1;
    if (lane < 2) __syncwarp(0b011);
    if (lane == 1 || lane == 2) __syncwarp(0b110);
    if (lane == 2) out[threadIdx.x] = values[threadIdx.x - 2];
}

// The first read of a compare-and-swap loop is only a guess.
// launch: --grid 2 --block 40 in=range:80 largest=zeros:1
__global__ void compare_and_swap(const float* in, float* largest) {
    float value = in[blockIdx.x * blockDim.x + threadIdx.x];
    int *word = (int*)largest, old = *word, assumed;
    do {
        assumed = old;
        old = atomicCAS(word, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
    } while (assumed != old);
}

// Each atomic shares its word with a plain access, or with the end of the buffer.
// launch: --grid 1 --block 8 halves=zeros:3
__global__ void narrow_atomics(half* halves) {
    if (threadIdx.x == 0) halves[0] = __float2half(1);
    atomicAdd(&halves[1 + threadIdx.x % 2], __float2half(1));
}
