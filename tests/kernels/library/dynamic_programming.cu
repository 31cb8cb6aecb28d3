// The fused steps of dynamic programming, and nvcc's built-in atomics.
// launch: --grid 1 --block 1 in=[-5,3,2] out=zeros:9
// expect: out=[2, 0, 3, 0x00070000, 0xfffffffb, 1, 7, 7, 9]
__global__ void steps(const int* in, unsigned* out) {
    int a = in[0], b = in[1], c = in[2];
    bool won;
    out[0] = __viaddmax_s32(a, b, c);
    out[1] = __viaddmin_s32_relu(a, b, c);
    out[2] = __vimax3_s32(a, b, c);
    out[3] = __viaddmax_s16x2_relu(0x0004fff0, b << 16 | 1, 0x0001ffff);
    out[4] = __vibmax_u32(a, b, &won);
    out[5] = won;

    __nv_atomic_store_n(&out[8], 10, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_sub(&out[8], b, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    out[6] = __nv_atomic_load_n(&out[8], __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_BLOCK);
    out[7] = __nv_atomic_fetch_max(&out[8], 9, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM);
}
