// What the device library's prelude is to the host's compiler. `cuda2wasm cc` drops each function
// that is marked __LIB_SHARED and that the host's code does not reach, and makes the others inline.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

#include "../device/builtin/primitives.h"
#include "../device/builtin/vector_types.h"

#define __LIB_LACKS(name, what)

namespace __cuda2wasm {

// The body of a function that only the device can run.
[[noreturn]] inline void __device_only(const char* __name) {
    fprintf(stderr, "cuda2wasm: host code called `%s`, which is only for the device\n", __name);
    exit(1);
}

}  // namespace __cuda2wasm

// With one signed and one unsigned argument, CUDA compares as unsigned.
#define __CUDA2WASM_PICK(name, op, Result, A, B) \
    inline Result name(A __a, B __b) { return (Result)__a op (Result)__b ? __a : __b; }
#define __CUDA2WASM_INTEGERS(name, op, Int)                              \
    __CUDA2WASM_PICK(name, op, Int, Int, Int)                            \
    __CUDA2WASM_PICK(name, op, unsigned Int, unsigned Int, unsigned Int) \
    __CUDA2WASM_PICK(name, op, unsigned Int, Int, unsigned Int)          \
    __CUDA2WASM_PICK(name, op, unsigned Int, unsigned Int, Int)
#define __CUDA2WASM_EXTREMUM(name, op)                                                 \
    __CUDA2WASM_INTEGERS(name, op, int)                                                \
    __CUDA2WASM_INTEGERS(name, op, long)                                               \
    __CUDA2WASM_INTEGERS(name, op, long long)                                          \
    __CUDA2WASM_PICK(u##name, op, unsigned, unsigned, unsigned)                        \
    __CUDA2WASM_PICK(ll##name, op, long long, long long, long long)                    \
    __CUDA2WASM_PICK(ull##name, op, __lib::u64, __lib::u64, __lib::u64)                \
    inline float name(float __a, float __b) { return __builtin_f##name##f(__a, __b); } \
    inline double name(double __a, double __b) { return __builtin_f##name(__a, __b); } \
    inline double name(float __a, double __b) { return __builtin_f##name(__a, __b); }  \
    inline double name(double __a, float __b) { return __builtin_f##name(__a, __b); }

namespace __lib {

__CUDA2WASM_EXTREMUM(min, <)
__CUDA2WASM_EXTREMUM(max, >)
using std::abs;

template <class To, class From> To bit_cast(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// Keeps a result out of any fused multiply-add.
template <class F> F rounded(volatile F x) { return x; }

template <class T> __LIB_SHARED T select(bool condition, T a, T b) { return condition ? a : b; }
__LIB_SHARED int to_bits(float x) { return bit_cast<int>(x); }
__LIB_SHARED i64 to_bits(double x) { return bit_cast<i64>(x); }
__LIB_SHARED float from_bits(int x) { return bit_cast<float>(x); }
__LIB_SHARED double from_bits(i64 x) { return bit_cast<double>(x); }

template <class T> __LIB_SHARED T leading_zeros(T x) {
    return x ? __builtin_clzll((u64)x << (64 - 8 * sizeof x)) : 8 * sizeof x;
}
template <class T> __LIB_SHARED T trailing_zeros(T x) {
    return x ? __builtin_ctzll(x) : 8 * sizeof x;
}
template <class T> __LIB_SHARED T count_ones(T x) {
    return __builtin_popcountll((u64)x << (64 - 8 * sizeof x));
}

__LIB_SHARED float mul_add(float a, float b, float c) { return a * b + c; }
__LIB_SHARED double mul_add(double a, double b, double c) { return a * b + c; }
template <class F> __LIB_SHARED F add_exact(F a, F b) { return rounded<F>(a + b); }
template <class F> __LIB_SHARED F sub_exact(F a, F b) { return rounded<F>(a - b); }
template <class F> __LIB_SHARED F mul_exact(F a, F b) { return rounded<F>(a * b); }
template <class F> __LIB_SHARED F fma(F a, F b, F c) { return std::fma(a, b, c); }
template <class F> __LIB_SHARED F fmin(F a, F b) { return std::fmin(a, b); }
template <class F> __LIB_SHARED F fmax(F a, F b) { return std::fmax(a, b); }

#define __CUDA2WASM_STANDARD(name) \
    template <class F> __LIB_SHARED F name(F x) { return std::name(x); }
__CUDA2WASM_STANDARD(fabs) __CUDA2WASM_STANDARD(sqrt) __CUDA2WASM_STANDARD(floor)
__CUDA2WASM_STANDARD(ceil) __CUDA2WASM_STANDARD(trunc) __CUDA2WASM_STANDARD(rint)

}  // namespace __lib

// The intrinsics that the library itself needs on the host. As templates, these and the math below
// yield to any definition of a program's or a C library's.
#define __CUDA2WASM_YIELDING template <class = void> __LIB_SHARED
__CUDA2WASM_YIELDING float __int_as_float(int x) { return __lib::from_bits(x); }
__CUDA2WASM_YIELDING double __longlong_as_double(long long x) { return __lib::from_bits(x); }
__CUDA2WASM_YIELDING unsigned __umulhi(unsigned a, unsigned b) { return (__lib::u64)a * b >> 32; }
__CUDA2WASM_YIELDING __lib::u64 __umul64hi(__lib::u64 a, __lib::u64 b) {
    return (unsigned __int128)a * b >> 64;
}

#if __cplusplus < 201703L
namespace std {
#define __CUDA2WASM_TRAIT(name) template <class... T> constexpr bool name##_v = name<T...>::value;
__CUDA2WASM_TRAIT(is_arithmetic) __CUDA2WASM_TRAIT(is_base_of) __CUDA2WASM_TRAIT(is_floating_point)
__CUDA2WASM_TRAIT(is_integral) __CUDA2WASM_TRAIT(is_pointer) __CUDA2WASM_TRAIT(is_same)
__CUDA2WASM_TRAIT(is_signed) __CUDA2WASM_TRAIT(is_unsigned) __CUDA2WASM_TRAIT(is_void)
}  // namespace std
#endif

#include "../device/builtin/math/format.h"
#include "../device/builtin/math/wide.h"
#include "../device/builtin/math/polynomials.h"
#include "../device/builtin/math/exponential.h"
#include "../device/builtin/math/logarithm.h"
#include "../device/builtin/math/power.h"
#include "../device/builtin/math/trigonometry.h"
#include "../device/builtin/math/error_function.h"
#include "../device/builtin/math/gamma.h"
#include "../device/builtin/math/exact.h"

#ifdef __CUDACC__
__CUDA2WASM_EXTREMUM(min, <)
__CUDA2WASM_EXTREMUM(max, >)

// The math that CUDA adds to the host's.
#define __CUDA2WASM_MATH(name)                                                                     \
    __CUDA2WASM_YIELDING double name(double x) { return __lib::name(x); }                          \
    __CUDA2WASM_YIELDING float name##f(float x) { return __lib::name((double)x); }                 \
    template <class F> __LIB_SHARED std::enable_if_t<std::is_same<F, float>::value, F> name(F x) { \
        return name##f(x);                                                                         \
    }
__CUDA2WASM_MATH(rsqrt) __CUDA2WASM_MATH(rcbrt) __CUDA2WASM_MATH(sinpi) __CUDA2WASM_MATH(cospi)
__CUDA2WASM_MATH(erfinv) __CUDA2WASM_MATH(erfcinv) __CUDA2WASM_MATH(erfcx)
__CUDA2WASM_MATH(normcdf) __CUDA2WASM_MATH(normcdfinv)

template <class F> __LIB_SHARED void sincospi(double x, F* s, F* c) {
    *s = sinpi(x), *c = cospi(x);
}
__CUDA2WASM_YIELDING void sincospif(float x, float* s, float* c) { sincospi(x, s, c); }
__CUDA2WASM_YIELDING void sincos(float x, float* s, float* c) { sincosf(x, s, c); }
#endif
