// The PTX instructions that floats have, alone or together with integers.
#pragma once

#include "../rounding_modes.h"

#define __LIB_PTX_1(name, ...) \
    __LIB_PTX T ptx_##name(T x) { return each<T>([](auto a) { return __VA_ARGS__; }, x); }
#define __LIB_PTX_2(name, ...)                                            \
    __LIB_PTX T ptx_##name(T x, T y) {                                    \
        return each<T>([](auto a, auto b) { return __VA_ARGS__; }, x, y); \
    }

namespace __lib {

__LIB_PTX_2(add, a + b) __LIB_PTX_2(add_rn, add_exact(a, b))
__LIB_PTX_2(sub, a - b) __LIB_PTX_2(sub_rn, sub_exact(a, b))
__LIB_PTX_2(mul, a * b) __LIB_PTX_2(mul_rn, mul_exact(a, b))
__LIB_PTX_2(div, a / b) __LIB_PTX_2(div_rn, a / b)
__LIB_PTX_2(min, min(a, b)) __LIB_PTX_2(min_NaN, isnan(a) | isnan(b) ? NAN : fmin(a, b))
__LIB_PTX_2(max, max(a, b)) __LIB_PTX_2(max_NaN, isnan(a) | isnan(b) ? NAN : fmax(a, b))
__LIB_PTX_2(copysign, copysign(b, a))
__LIB_PTX_1(neg, -a) __LIB_PTX_1(abs, abs(a))
__LIB_PTX_1(rcp, 1 / a) __LIB_PTX_1(rcp_rn, 1 / a)
__LIB_PTX_1(sqrt, sqrt(a)) __LIB_PTX_1(sqrt_rn, sqrt(a)) __LIB_PTX_1(rsqrt, 1 / sqrt(a))
__LIB_PTX_1(ex2, exp2f(a)) __LIB_PTX_1(lg2, log2f(a))
__LIB_PTX_1(sin, sinf(a)) __LIB_PTX_1(cos, cosf(a)) __LIB_PTX_1(tanh, tanhf(a))

__LIB_PTX T ptx_fma_rn(T x, T y, T z) {
    return each<T>([](auto a, auto b, auto c) {
        if constexpr (is_packed<T>) return fused_stand_in<typename Piece<T>::Format>(a, b, c);
        else return fma(a, b, c);
    }, x, y, z);
}
__LIB_PTX T ptx_mad_rn(T a, T b, T c) { return fma(a, b, c); }

#define __LIB_PTX_DIRECTED(name, single, twice, parameters, ...)  \
    __LIB_PTX T name parameters {                                 \
        if constexpr (sizeof(T) == 4) return single(__VA_ARGS__); \
        else return twice(__VA_ARGS__);                           \
    }
#define __LIB_PTX_MODE(ptx, c)                                                  \
    __LIB_PTX_DIRECTED(ptx_add_##ptx, __fadd_##c, __dadd_##c, (T a, T b), a, b) \
    __LIB_PTX_DIRECTED(ptx_sub_##ptx, __fsub_##c, __dsub_##c, (T a, T b), a, b) \
    __LIB_PTX_DIRECTED(ptx_mul_##ptx, __fmul_##c, __dmul_##c, (T a, T b), a, b) \
    __LIB_PTX_DIRECTED(ptx_div_##ptx, __fdiv_##c, __ddiv_##c, (T a, T b), a, b) \
    __LIB_PTX_DIRECTED(ptx_rcp_##ptx, __frcp_##c, __drcp_##c, (T a), a)         \
    __LIB_PTX_DIRECTED(ptx_sqrt_##ptx, __fsqrt_##c, __dsqrt_##c, (T a), a)      \
    __LIB_PTX_DIRECTED(ptx_fma_##ptx, __fmaf_##c, __fma_##c, (T a, T b, T d), a, b, d)

__LIB_PTX_MODE(rz, rz) __LIB_PTX_MODE(rm, rd) __LIB_PTX_MODE(rp, ru)

// Modifiers. Each is applied to a float result, and `.ftz` to the operands as well.

__LIB_PTX T ptx_ftz(T x) {
    return each<T>([](auto a) {
        constexpr double least = is_one_of<T, ptx_f16, ptx_f16x2> ? 0x1p-14
                                 : sizeof(a) == 4                 ? 0x1p-126
                                                                  : 0x1p-1022;
        typedef decltype(a) F;
        return select(to_bits(fabs(a)) < to_bits(F(least)), copysign(F(0), a), a);
    }, x);
}
__LIB_PTX_1(sat, a > 0 ? (a < 1 ? a : 1) : 0)
__LIB_PTX_1(relu, isnan(a) ? NAN : fmax(a, 0.0f))

// Comparisons

template <class D, class T, class Holds> __device__ D set(T a, T b, Holds holds) {
    if constexpr (std::is_integral_v<D> && piece_count<T> == 2)
        return holds(number(a, 0), number(b, 0)) * 0xffffu |
               holds(number(a, 1), number(b, 1)) * ~0xffffu;
    else if constexpr (std::is_integral_v<D>) return -(int)holds(number(a), number(b));
    else return each<D>([=](auto x, auto y) { return (float)holds(x, y); }, a, b);
}

#define __LIB_PTX_COMPARISON(name, ...)                                                          \
    __LIB_PTX std::enable_if_t<piece_count<T> == 1, bool> ptx_setp_##name(T x, T y) {            \
        auto a = number(x), b = number(y);                                                       \
        return __VA_ARGS__;                                                                      \
    }                                                                                            \
    __LIB_PTX bool ptx_setp_##name##_and(T a, T b, bool c) { return ptx_setp_##name(a, b) & c; } \
    __LIB_PTX bool ptx_setp_##name##_or(T a, T b, bool c) { return ptx_setp_##name(a, b) | c; }  \
    template <class D, class T> __device__ D ptx_set_##name(T x, T y) {                          \
        return set<D>(x, y, [](auto a, auto b) -> bool { return __VA_ARGS__; });                 \
    }

__LIB_PTX_COMPARISON(eq, a == b) __LIB_PTX_COMPARISON(neu, a != b)
__LIB_PTX_COMPARISON(lt, a < b) __LIB_PTX_COMPARISON(geu, !(a < b))
__LIB_PTX_COMPARISON(le, a <= b) __LIB_PTX_COMPARISON(gtu, !(a <= b))
__LIB_PTX_COMPARISON(gt, a > b) __LIB_PTX_COMPARISON(leu, !(a > b))
__LIB_PTX_COMPARISON(ge, a >= b) __LIB_PTX_COMPARISON(ltu, !(a >= b))
__LIB_PTX_COMPARISON(lo, a < b) __LIB_PTX_COMPARISON(hs, a >= b)
__LIB_PTX_COMPARISON(ls, a <= b) __LIB_PTX_COMPARISON(hi, a > b)
__LIB_PTX_COMPARISON(ne, (a < b) | (a > b)) __LIB_PTX_COMPARISON(equ, !((a < b) | (a > b)))
__LIB_PTX_COMPARISON(nan, isnan(a) | isnan(b)) __LIB_PTX_COMPARISON(num, !(isnan(a) | isnan(b)))

__LIB_PTX T ptx_selp(T a, T b, bool first) { return first ? a : b; }
template <class D, class T> __device__ D ptx_slct(D a, D b, T c) { return c >= 0 ? a : b; }

__LIB_PTX bool ptx_testp_finite(T a) { return isfinite(a); }
__LIB_PTX bool ptx_testp_infinite(T a) { return isinf(a); }
__LIB_PTX bool ptx_testp_number(T a) { return !isnan(a); }
__LIB_PTX bool ptx_testp_notanumber(T a) { return isnan(a); }

}  // namespace __lib
