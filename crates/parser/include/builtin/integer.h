// min, max and abs, and the integer intrinsics.
#pragma once

// With one signed and one unsigned argument, CUDA compares as unsigned.
#define __LIB_EXTREMUM(name, T, signed_op, unsigned_op)                       \
    __device__ T name(T, T) __LIB_OP(signed_op);                              \
    __device__ unsigned T name(unsigned T, unsigned T) __LIB_OP(unsigned_op); \
    __device__ unsigned T name(T, unsigned T) __LIB_OP(unsigned_op);          \
    __device__ unsigned T name(unsigned T, T) __LIB_OP(unsigned_op);

#define __LIB_EXTREMA(name, signed_op, unsigned_op, float_op)                \
    __LIB_EXTREMUM(name, int, signed_op, unsigned_op)                        \
    __LIB_EXTREMUM(name, long, signed_op, unsigned_op)                       \
    __LIB_EXTREMUM(name, long long, signed_op, unsigned_op)                  \
    __device__ float name(float, float) __LIB_OP(float_op);                  \
    __device__ double name(double, double) __LIB_OP(float_op);               \
    __device__ double name(float a, double b) { return name((double)a, b); } \
    __device__ double name(double a, float b) { return name(a, (double)b); } \
    __device__ unsigned u##name(unsigned, unsigned) __LIB_OP(unsigned_op);   \
    __device__ long long ll##name(long long, long long) __LIB_OP(signed_op); \
    __device__ __lib::u64 ull##name(__lib::u64, __lib::u64) __LIB_OP(unsigned_op);

__LIB_EXTREMA(min, "smin", "umin", "fmin")
__LIB_EXTREMA(max, "smax", "umax", "fmax")

__device__ int abs(int x) { return max(x, (int)(0u - x)); }
__device__ long abs(long x) { return max(x, (long)(0ul - x)); }
__device__ long long abs(long long x) { return max(x, (long long)(0ull - x)); }
__device__ float abs(float) __LIB_OP("fabs");
__device__ double abs(double) __LIB_OP("fabs");
__device__ long labs(long x) { return abs(x); }
__device__ long long llabs(long long x) { return abs(x); }

// Bits

__device__ int __clz(int) __LIB_OP("clz");
__device__ int __clzll(long long x) { return (int)__lib::leading_zeros(x); }
__device__ int __popc(unsigned) __LIB_OP("popcount");
__device__ int __popcll(unsigned long long x) { return (int)__lib::count_ones(x); }
__device__ int __ffs(int x) { return __lib::select(x == 0, 0, __lib::trailing_zeros(x) + 1); }
__device__ int __ffsll(long long x) {
    return __lib::select(x == 0, 0, (int)__lib::trailing_zeros(x) + 1);
}

__device__ unsigned __brev(unsigned x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x00ff00ffu) << 8 | (x >> 8 & 0x00ff00ffu);
    return x << 16 | x >> 16;
}

__device__ unsigned long long __brevll(unsigned long long x) {
    return (__lib::u64)__brev((unsigned)x) << 32 | __brev((unsigned)(x >> 32));
}

// The position of the `offset`th one bit of `mask`, counting up or down from `base`.
__device__ unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return mask >> base & 1 ? base : ~0u;
    int wanted = abs(offset);
    for (unsigned bit = base; bit < 32; bit += offset > 0 ? 1 : -1) {
        wanted -= mask >> bit & 1;
        if (wanted == 0) return bit;
    }
    return ~0u;
}

// These rely on a shift by 32 giving zero, as it does in device code.
__device__ unsigned __funnelshift_lc(unsigned lo, unsigned hi, unsigned shift) {
    shift = min(shift, 32u);
    return hi << shift | lo >> (32 - shift);
}
__device__ unsigned __funnelshift_rc(unsigned lo, unsigned hi, unsigned shift) {
    shift = min(shift, 32u);
    return lo >> shift | hi << (32 - shift);
}
__device__ unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned shift) {
    return __funnelshift_lc(lo, hi, shift & 31);
}
__device__ unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned shift) {
    return __funnelshift_rc(lo, hi, shift & 31);
}

namespace __lib {

__device__ u32 pick_byte(u32 lo, u32 hi, u32 selector) {
    return select((selector & 4) != 0, hi, lo) >> (selector & 3) * 8 & 0xff;
}

}  // namespace __lib

__device__ unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
    return __lib::pick_byte(x, y, s) | __lib::pick_byte(x, y, s >> 4) << 8 |
           __lib::pick_byte(x, y, s >> 8) << 16 | __lib::pick_byte(x, y, s >> 12) << 24;
}

// Arithmetic

__device__ int __mulhi(int, int) __LIB_OP("smul_high");
__device__ unsigned __umulhi(unsigned, unsigned) __LIB_OP("umul_high");
__device__ long long __mul64hi(long long, long long) __LIB_OP("smul_high");
__device__ __lib::u64 __umul64hi(__lib::u64, __lib::u64) __LIB_OP("umul_high");
__device__ int __mul24(int a, int b) { return (unsigned)(a << 8 >> 8) * (b << 8 >> 8); }
__device__ unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

__device__ int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__device__ int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__device__ unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__device__ unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__device__ unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
__device__ unsigned __usad(unsigned a, unsigned b, unsigned sum) {
    return sum + max(a, b) - min(a, b);
}
