// The math API: its public names, over the implementations in math/.
#pragma once

#include "math/macros.h"
#include "math/format.h"
#include "math/wide.h"
#include "math/polynomials.h"

#include "math/exponential.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/trigonometry.h"
#include "math/error_function.h"
#include "math/gamma.h"
#include "math/exact.h"

// Fast intrinsics. Where the accurate function costs no more, it is used.

__device__ float __expf(float x) { return __lib::exp(x); }
__device__ float __exp10f(float x) { return __lib::exp10(x); }
__device__ float __logf(float x) { return __lib::log(x); }
__device__ float __log2f(float x) { return __lib::log2(x); }
__device__ float __log10f(float x) { return __lib::log10(x); }
__device__ float __powf(float x, float y) { return __lib::exp2(y * __lib::log2(x)); }
__device__ float __tanhf(float x) { return __lib::tanh(x); }
__device__ float __sinf(float x) { return __lib::fast_sine(x, false); }
__device__ float __cosf(float x) { return __lib::fast_sine(x, true); }
__device__ float __tanf(float x) { return __sinf(x) / __cosf(x); }
__device__ void __sincosf(float x, float* s, float* c) { *s = __sinf(x), *c = __cosf(x); }
__device__ float __fdividef(float x, float y) { return x / y; }
__device__ float fdividef(float x, float y) { return x / y; }
__device__ float __saturatef(float x) {
    return __lib::select(x > 0, __lib::at_most(x, 1.0f), 0.0f);
}

namespace __lib {

#ifdef __USE_FAST_MATH__
__device__ float sin(float x) { return __sinf(x); }
__device__ float cos(float x) { return __cosf(x); }
#endif

// Rare or tightly bounded, these take their float result from the double one.
#define __LIB_THROUGH_DOUBLE(name) __device__ float name(float x) { return (float)name((double)x); }
__LIB_THROUGH_DOUBLE(cbrt)
__LIB_THROUGH_DOUBLE(rcbrt)
__LIB_THROUGH_DOUBLE(sinpi)
__LIB_THROUGH_DOUBLE(cospi)
__LIB_THROUGH_DOUBLE(erfinv)
__LIB_THROUGH_DOUBLE(erfcinv)
__LIB_THROUGH_DOUBLE(normcdfinv)
__LIB_THROUGH_DOUBLE(lgamma)
__LIB_THROUGH_DOUBLE(tgamma)

// `double`, if all the types are numbers.
template <class... Types>
using Promoted =
    std::enable_if_t<((std::is_arithmetic_v<Types> || std::is_enum_v<Types>) && ...), double>;

}  // namespace __lib

// Defines name##f and both overloads of `name`. The signature is a macro of the float type.
#define __LIB_MATH(name, signature, ...)                         \
    __device__ signature(name##f, float) { return __VA_ARGS__; } \
    __device__ signature(name, float) { return __VA_ARGS__; }    \
    __device__ signature(name, double) { return __VA_ARGS__; }

// Those of standard C++ are also in `std`, and compute in double for any other argument types.
#define __LIB_STANDARD(name) namespace std { using ::name; using ::name##f; }

#define __LIB_OF_1(name, F) F name(F x)
#define __LIB_CUDA_1(name) __LIB_MATH(name, __LIB_OF_1, __lib::name(x))
#define __LIB_STANDARD_1(name)                                                             \
    __LIB_CUDA_1(name)                                                                     \
    template <class X> __device__ __lib::Promoted<X> name(X x) { return name((double)x); } \
    __LIB_STANDARD(name)

__LIB_STANDARD_1(fabs) __LIB_STANDARD_1(floor) __LIB_STANDARD_1(ceil) __LIB_STANDARD_1(trunc)
__LIB_STANDARD_1(rint) __LIB_STANDARD_1(nearbyint) __LIB_STANDARD_1(round) __LIB_STANDARD_1(logb)
__LIB_STANDARD_1(sqrt) __LIB_STANDARD_1(cbrt) __LIB_CUDA_1(rsqrt) __LIB_CUDA_1(rcbrt)
__LIB_STANDARD_1(exp) __LIB_STANDARD_1(exp2) __LIB_STANDARD_1(expm1) __LIB_CUDA_1(exp10)
__LIB_STANDARD_1(log) __LIB_STANDARD_1(log2) __LIB_STANDARD_1(log10) __LIB_STANDARD_1(log1p)
__LIB_STANDARD_1(sin) __LIB_STANDARD_1(cos) __LIB_STANDARD_1(tan)
__LIB_STANDARD_1(asin) __LIB_STANDARD_1(acos) __LIB_STANDARD_1(atan)
__LIB_STANDARD_1(sinh) __LIB_STANDARD_1(cosh) __LIB_STANDARD_1(tanh)
__LIB_STANDARD_1(asinh) __LIB_STANDARD_1(acosh) __LIB_STANDARD_1(atanh)
__LIB_STANDARD_1(erf) __LIB_STANDARD_1(erfc) __LIB_STANDARD_1(lgamma) __LIB_STANDARD_1(tgamma)
__LIB_CUDA_1(sinpi) __LIB_CUDA_1(cospi) __LIB_CUDA_1(erfcx) __LIB_CUDA_1(normcdf)
__LIB_CUDA_1(erfinv) __LIB_CUDA_1(erfcinv) __LIB_CUDA_1(normcdfinv)

#define __LIB_OF_2(name, F) F name(F x, F y)
#define __LIB_STANDARD_2(name)                                                    \
    __LIB_MATH(name, __LIB_OF_2, __lib::name(x, y))                               \
    template <class X, class Y> __device__ __lib::Promoted<X, Y> name(X x, Y y) { \
        return name((double)x, (double)y);                                        \
    }                                                                             \
    __LIB_STANDARD(name)

__LIB_STANDARD_2(fmin) __LIB_STANDARD_2(fmax) __LIB_STANDARD_2(fdim) __LIB_STANDARD_2(copysign)
__LIB_STANDARD_2(fmod) __LIB_STANDARD_2(remainder) __LIB_STANDARD_2(nextafter)
__LIB_STANDARD_2(pow) __LIB_STANDARD_2(atan2) __LIB_STANDARD_2(hypot)
__LIB_MATH(rhypot, __LIB_OF_2, __lib::rhypot(x, y))

#define __LIB_OF_3(name, F) F name(F x, F y, F z)
__LIB_MATH(norm3d, __LIB_OF_3, __lib::norm3d(x, y, z))
__LIB_MATH(rnorm3d, __LIB_OF_3, __lib::rnorm3d(x, y, z))
__LIB_MATH(fma, __LIB_OF_3, __lib::fma(x, y, z))
template <class X, class Y, class Z> __device__ __lib::Promoted<X, Y, Z> fma(X x, Y y, Z z) {
    return fma((double)x, (double)y, (double)z);
}
__LIB_STANDARD(fma)

#define __LIB_OF_4(name, F) F name(F x, F y, F z, F w)
__LIB_MATH(norm4d, __LIB_OF_4, __lib::norm4d(x, y, z, w))
__LIB_MATH(rnorm4d, __LIB_OF_4, __lib::rnorm4d(x, y, z, w))

#define __LIB_OF_ARRAY(name, F) F name(int count, const F* values)
__LIB_MATH(norm, __LIB_OF_ARRAY, __lib::norm(count, values))
__LIB_MATH(rnorm, __LIB_OF_ARRAY, __lib::rnorm(count, values))

#define __LIB_TO_PAIR(name, F) void name(F x, F* s, F* c)
__LIB_MATH(sincos, __LIB_TO_PAIR, (void)(*s = sin(x), *c = cos(x)))
__LIB_MATH(sincospi, __LIB_TO_PAIR, (void)(*s = sinpi(x), *c = cospi(x)))

#define __LIB_STANDARD_AS(name, signature, ...) \
    __LIB_MATH(name, signature, __VA_ARGS__) __LIB_STANDARD(name)
#define __LIB_TO_INT(name, F) int name(F x)
#define __LIB_TO_LONG(name, F) long name(F x)
#define __LIB_TO_LONG_LONG(name, F) long long name(F x)
#define __LIB_WITH_INT(name, F) F name(F x, int n)
#define __LIB_WITH_LONG(name, F) F name(F x, long n)
#define __LIB_GIVING_INT(name, F) F name(F x, int* out)
#define __LIB_GIVING_FLOAT(name, F) F name(F x, F* out)
#define __LIB_OF_2_GIVING_INT(name, F) F name(F x, F y, int* out)

__LIB_STANDARD_AS(ilogb, __LIB_TO_INT, __lib::ilogb(x))
__LIB_STANDARD_AS(lrint, __LIB_TO_LONG, (long)rint(x))
__LIB_STANDARD_AS(lround, __LIB_TO_LONG, (long)round(x))
__LIB_STANDARD_AS(llrint, __LIB_TO_LONG_LONG, (long long)rint(x))
__LIB_STANDARD_AS(llround, __LIB_TO_LONG_LONG, (long long)round(x))
__LIB_STANDARD_AS(ldexp, __LIB_WITH_INT, __lib::ldexp(x, n))
__LIB_STANDARD_AS(scalbn, __LIB_WITH_INT, __lib::ldexp(x, n))
__LIB_STANDARD_AS(scalbln, __LIB_WITH_LONG, __lib::ldexp(x, (int)min(max(n, -9999l), 9999l)))
__LIB_STANDARD_AS(frexp, __LIB_GIVING_INT, __lib::frexp(x, out))
__LIB_STANDARD_AS(modf, __LIB_GIVING_FLOAT, __lib::modf(x, out))
__LIB_STANDARD_AS(remquo, __LIB_OF_2_GIVING_INT, __lib::remquo(x, y, out))

__device__ float nanf(const char*) { return __lib::not_a_number<float>(); }
__device__ double nan(const char*) { return __lib::not_a_number<double>(); }
__LIB_STANDARD(nan)

#define __LIB_CLASS(name)                                                    \
    __device__ bool name(float x) { return __lib::name(x); }                 \
    __device__ bool name(double x) { return __lib::name(x); }                \
    template <class X> __device__ bool name(X x) { return name((double)x); } \
    namespace std { using ::name; }

__LIB_CLASS(isnan) __LIB_CLASS(isinf) __LIB_CLASS(isfinite) __LIB_CLASS(signbit)
