// `cp.async` fills shared memory, `ldmatrix` reads it by shared address, and `mma` multiplies.
// The sums are NumPy's.
// launch: --kernel halves --grid 1 --block 32 a=zeros:256 b=zeros:128 d=zeros:128
// given: a[i] = i * 7 % 23 - 11
// given: b[i] = i * 5 % 19 - 9
// expect: checksum(d)=16447054
// launch: --kernel bytes --grid 1 --block 32 a=zeros:512 b=zeros:256 d=zeros:128
// given: a[i] = i * 7 % 23 - 11
// given: b[i] = i * 5 % 19 + 200
// expect: checksum(d)=825156769
#include <cuda_fp16.h>

__device__ unsigned shared_address(const void* pointer) {
    return __cvta_generic_to_shared(pointer);
}

__global__ void halves(const half* a, const half* b, float* d) {
    __shared__ __align__(16) half left[16][16], right[16][8];
    int t = threadIdx.x;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(left) + 16 * t),
                 "l"(a + 8 * t));
    if (t < 16)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(shared_address(right[t])),
                     "l"(b + 8 * t));
    asm volatile("cp.async.commit_group; cp.async.wait_group 0;");
    __syncthreads();

    unsigned x[4], y[2];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(shared_address(&left[t % 16][t / 16 * 8])));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];"
                 : "=r"(y[0]), "=r"(y[1]) : "l"(right[t % 16]));
    float sums[4];
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7},"
        "{%8, %9}, {%10, %10, %10, %10};"
        : "=f"(sums[0]), "=f"(sums[1]), "=f"(sums[2]), "=f"(sums[3])
        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]), "f"(2000.0f));
    for (int i = 0; i < 4; i++) d[(t / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = sums[i];
}

__global__ void bytes(const signed char* a, const unsigned char* b, int* d) {
    int t = threadIdx.x, sums[4] = {100000, 100000, 100000, 100000};
    const int *x = (const int*)a + t / 4 * 8 + t % 4, *y = (const int*)b + t / 4 * 8 + t % 4;
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7},"
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(x[0]), "r"(x[64]), "r"(x[4]), "r"(x[68]), "r"(y[0]), "r"(y[4]));
    for (int i = 0; i < 4; i++) d[(t / 4 + i / 2 * 8) * 8 + t % 4 * 2 + i % 2] = sums[i];
}
