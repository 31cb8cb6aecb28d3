// Arithmetic, and conversion to floats, in each IEEE rounding mode.
//
// The targets only round to nearest. So each operation also finds on which side of its result the
// exact value lies, and the other modes step one place if that side is the wrong one.
#pragma once

namespace __lib {

// The nearest result, and any number with the sign of the exact value minus that result.
template <class F> struct Inexact { F nearest, excess; };

template <class F> __device__ F round_up(Inexact<F> x) {
    return select(x.excess > 0, nextafter(x.nearest, infinity<F>()), x.nearest);
}
template <class F> __device__ F round_down(Inexact<F> x) {
    return select(x.excess < 0, nextafter(x.nearest, -infinity<F>()), x.nearest);
}
template <class F> __device__ F round_toward_zero(Inexact<F> x) {
    return select(signbit(x.nearest), round_up(x), round_down(x));
}

// Finite operands that overflow have an exact result on the near side of infinity.
template <class F> __device__ Inexact<F> unless_overflowed(F nearest, F excess, bool finite) {
    return {nearest, select(finite, select(isinf(nearest), -nearest, excess), F(0))};
}

template <class F> __device__ Inexact<F> inexact_add(F a, F b) {
    bool swap = fabs(a) < fabs(b);
    Wide<F> total = ordered_sum(select(swap, b, a), select(swap, a, b));
    return unless_overflowed(total.hi, total.lo, isfinite(a) & isfinite(b));
}

// The sign of a * b - c. Working on mantissas keeps a tiny difference from underflowing.
template <class F> __device__ F product_excess(F a, F b, F c) {
    int a_exponent, b_exponent;
    a = frexp(a, &a_exponent), b = frexp(b, &b_exponent);
    return fma(a, b, -ldexp(c, select(a == 0, -ilogb(c), -a_exponent - b_exponent)));
}

template <class F> __device__ Inexact<F> inexact_mul(F a, F b) {
    F nearest = mul_exact(a, b);
    return unless_overflowed(nearest, product_excess(a, b, nearest), isfinite(a) & isfinite(b));
}

template <class F> __device__ Inexact<F> inexact_div(F a, F b) {
    F q = a / b, excess = flip_sign(-product_excess(q, b, a), b);
    return unless_overflowed(q, excess, isfinite(a) & isfinite(b) & (b != 0));
}

template <class F> __device__ Inexact<F> inexact_sqrt(F a) {
    return {sqrt(a), -product_excess(sqrt(a), sqrt(a), a)};
}

__device__ Inexact<float> inexact_narrow(Inexact<double> x, float nearest) {
    double excess = sub_exact(x.nearest, (double)nearest) + x.excess;
    return {nearest, select(excess > 0, 1.0f, select(excess < 0, -1.0f, 0.0f))};
}

__device__ Inexact<float> inexact_fma(float a, float b, float c) {
    return inexact_narrow(inexact_add((double)a * b, (double)c), fma(a, b, c));
}

template <class T> __device__ Inexact<double> inexact_double(T x) {
    return inexact_add((double)(x >> 32) * 0x1p32, (double)(u32)x);
}

}  // namespace __lib

#define __LIB_MODES(name, F, parameters, nearest, inexact)                                 \
    __device__ F name##_rn parameters { return nearest; }                                  \
    __device__ F name##_rz parameters { return __lib::round_toward_zero(__lib::inexact); } \
    __device__ F name##_ru parameters { return __lib::round_up(__lib::inexact); }          \
    __device__ F name##_rd parameters { return __lib::round_down(__lib::inexact); }

// Rounding down gives -0 for a sum that cancels, so it is rounding up in a mirror.
#define __LIB_SUMS(name, F, b_signed)                                                             \
    __device__ F name##_rn(F a, F b) { return __lib::add_exact(a, b_signed); }                    \
    __device__ F name##_rz(F a, F b) {                                                            \
        return __lib::round_toward_zero(__lib::inexact_add(a, b_signed));                         \
    }                                                                                             \
    __device__ F name##_ru(F a, F b) { return __lib::round_up(__lib::inexact_add(a, b_signed)); } \
    __device__ F name##_rd(F a, F b) { return -name##_ru(-a, -b); }

#define __LIB_ARITHMETIC(prefix, F)                                                    \
    __LIB_SUMS(prefix##add, F, b)                                                      \
    __LIB_SUMS(prefix##sub, F, -b)                                                     \
    __LIB_MODES(prefix##mul, F, (F a, F b), __lib::mul_exact(a, b), inexact_mul(a, b)) \
    __LIB_MODES(prefix##div, F, (F a, F b), a / b, inexact_div(a, b))                  \
    __LIB_MODES(prefix##rcp, F, (F a), 1 / a, inexact_div(F(1), a))                    \
    __LIB_MODES(prefix##sqrt, F, (F a), __lib::sqrt(a), inexact_sqrt(a))

__LIB_ARITHMETIC(__f, float)
__LIB_ARITHMETIC(__d, double)

__device__ float __fmaf_rn(float, float, float) __LIB_OP("fma");
__device__ float __fmaf_ieee_rn(float, float, float) __LIB_OP("fma");
__device__ float __fmaf_rz(float a, float b, float c) {
    return __lib::round_toward_zero(__lib::inexact_fma(a, b, c));
}
__device__ float __fmaf_ru(float a, float b, float c) {
    return __lib::round_up(__lib::inexact_fma(a, b, c));
}
__device__ float __fmaf_rd(float a, float b, float c) { return -__fmaf_ru(-a, b, -c); }

__device__ double __fma_rn(double, double, double) __LIB_OP("fma");
__LIB_LACKS(__fma_rz, "a double-precision multiply-add with directed rounding")
__LIB_LACKS(__fma_ru, "a double-precision multiply-add with directed rounding")
__LIB_LACKS(__fma_rd, "a double-precision multiply-add with directed rounding")

__device__ float __frsqrt_rn(float x) { return (float)__lib::rsqrt((double)x); }

#define __LIB_TO_FLOAT(name, T, widened) \
    __LIB_MODES(name, float, (T x), (float)x, inexact_narrow(widened, (float)x))

__LIB_TO_FLOAT(__double2float, double, __lib::Inexact<double>{x})
__LIB_TO_FLOAT(__int2float, int, __lib::Inexact<double>{(double)x})
__LIB_TO_FLOAT(__uint2float, unsigned, __lib::Inexact<double>{(double)x})
__LIB_TO_FLOAT(__ll2float, long long, __lib::inexact_double(x))
__LIB_TO_FLOAT(__ull2float, __lib::u64, __lib::inexact_double(x))
__LIB_MODES(__ll2double, double, (long long x), (double)x, inexact_double(x))
__LIB_MODES(__ull2double, double, (__lib::u64 x), (double)x, inexact_double(x))
