// Arithmetic, and conversion to floats, in each IEEE rounding mode.
#pragma once

#include "inexact.h"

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

#define __LIB_FUSED(name, F)                                                                       \
    __device__ F name##_rn(F a, F b, F c) { return __lib::fma(a, b, c); }                          \
    __device__ F name##_rz(F a, F b, F c) {                                                        \
        return __lib::round_toward_zero(__lib::inexact_fma(a, b, c));                              \
    }                                                                                              \
    __device__ F name##_ru(F a, F b, F c) { return __lib::round_up(__lib::inexact_fma(a, b, c)); } \
    __device__ F name##_rd(F a, F b, F c) { return -name##_ru(-a, b, -c); }

__LIB_FUSED(__fmaf, float)
__LIB_FUSED(__fmaf_ieee, float)
__LIB_FUSED(__fma, double)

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
