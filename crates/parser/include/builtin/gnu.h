// GCC's built-in functions.
#pragma once

#define __LIB_GNU_BITS(suffix, T)                                                               \
    __device__ constexpr int __builtin_popcount##suffix(T x) { return __lib::count_ones(x); }   \
    __device__ constexpr int __builtin_parity##suffix(T x) { return __lib::count_ones(x) & 1; } \
    __device__ constexpr int __builtin_clz##suffix(T x) { return __lib::leading_zeros(x); }     \
    __device__ constexpr int __builtin_ctz##suffix(T x) { return __lib::trailing_zeros(x); }    \
    __device__ constexpr int __builtin_ffs##suffix(T x) {                                       \
        return x ? __lib::trailing_zeros(x) + 1 : 0;                                            \
    }

__LIB_GNU_BITS(, unsigned)
__LIB_GNU_BITS(l, unsigned long)
__LIB_GNU_BITS(ll, unsigned long long)

__device__ constexpr ushort __builtin_bswap16(ushort x) { return x << 8 | x >> 8; }
__device__ constexpr uint __builtin_bswap32(uint x) {
    return (uint)__builtin_bswap16(x) << 16 | __builtin_bswap16(x >> 16);
}
__device__ constexpr ulong __builtin_bswap64(ulong x) {
    return (ulong)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32);
}

#define __LIB_GNU_FLOATS(suffix, F)                                          \
    __device__ constexpr F __builtin_inf##suffix() { return INFINITY; }      \
    __device__ constexpr F __builtin_huge_val##suffix() { return INFINITY; } \
    __device__ constexpr F __builtin_nan##suffix(const char*) { return NAN; }

__LIB_GNU_FLOATS(f, float)
__LIB_GNU_FLOATS(, double)

__device__ void* __builtin_memcpy(void* to, const void* from, size_t size) {
    return memcpy(to, from, size);
}
__device__ void* __builtin_memset(void* to, int byte, size_t size) {
    return memset(to, byte, size);
}

// glibc's names for classifying a number, which nvcc also has on the device.
#define __LIB_CLASSIFY(name, test)                        \
    __device__ int __##name(double x) { return test(x); } \
    __device__ int __##name##f(float x) { return test(x); }
__LIB_CLASSIFY(isnan, isnan) __LIB_CLASSIFY(isinf, isinf)
__LIB_CLASSIFY(finite, isfinite) __LIB_CLASSIFY(signbit, signbit)
