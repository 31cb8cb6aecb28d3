// libcu++'s `cuda::std` is the standard library, with limits for 16-bit floats as well.
#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

struct __half;
struct __nv_bfloat16;

namespace __lib {

template <class T, int fraction_bits> struct NarrowLimits {
  private:
    static constexpr int bias = (1 << (14 - fraction_bits)) - 1;
    static constexpr int top = (2 * bias + 1) << fraction_bits;

    __device__ static constexpr T with_bits(int bits) { return typename T::__Raw{(ushort)bits}; }

  public:
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false;
    static constexpr bool is_signed = true, is_bounded = true;
    static constexpr bool has_infinity = true, has_quiet_NaN = true;
    static constexpr int radix = 2, digits = fraction_bits + 1;
    static constexpr int min_exponent = 2 - bias, max_exponent = 1 + bias;

    __device__ static constexpr T max() { return with_bits(top - 1); }
    __device__ static constexpr T min() { return with_bits(1 << fraction_bits); }
    __device__ static constexpr T lowest() { return with_bits(0x8000 | (top - 1)); }
    __device__ static constexpr T epsilon() {
        return with_bits((bias - fraction_bits) << fraction_bits);
    }
    __device__ static constexpr T denorm_min() { return with_bits(1); }
    __device__ static constexpr T infinity() { return with_bits(top); }
    __device__ static constexpr T quiet_NaN() { return with_bits(top | 1 << (fraction_bits - 1)); }
};

}  // namespace __lib

namespace cuda {
namespace std {

using namespace ::std;

template <class T>
struct numeric_limits
    : conditional_t<is_same_v<remove_cv_t<T>, __half>, __lib::NarrowLimits<T, 10>,
                    conditional_t<is_same_v<remove_cv_t<T>, __nv_bfloat16>,
                                  __lib::NarrowLimits<T, 7>, ::std::numeric_limits<T>>> {};

}  // namespace std

#define __LIB_EXTREME(name, second_wins)                                     \
    template <class T = void> struct name {                                  \
        __device__ constexpr T operator()(const T& a, const T& b) const {    \
            return second_wins ? b : a;                                      \
        }                                                                    \
    };                                                                       \
    template <> struct name<void> {                                          \
        template <class A, class B>                                          \
        __device__ constexpr auto operator()(const A& a, const B& b) const { \
            return second_wins ? b : a;                                      \
        }                                                                    \
    };

__LIB_EXTREME(maximum, a < b)
__LIB_EXTREME(minimum, !(a < b))

template <class A, class B> __device__ constexpr auto ceil_div(A a, B b) {
    return a / b + (a % b != 0);
}

template <class Result, class Function> __device__ auto proclaim_return_type(Function function) {
    return [=](auto&&... arguments) -> Result { return function(arguments...); };
}

}  // namespace cuda
