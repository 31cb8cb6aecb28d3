// Arithmetic on narrow floats. See api.h.
//
// A float has over twice their precision, so rounding its sum, product, quotient or root gives
// the correctly rounded result. Each macro defines a function for scalars and one for pairs.

#define __LIB_UNARY(name, pair_name, ...)      \
    __device__ __LIB_ONE name(__LIB_ONE __a) { \
        float a = __a;                         \
        return __VA_ARGS__;                    \
    }                                          \
    __device__ __LIB_TWO pair_name(__LIB_TWO a) { return {name(a.x), name(a.y)}; }

#define __LIB_BINARY(name, pair_name, ...)                     \
    __device__ __LIB_ONE name(__LIB_ONE __a, __LIB_ONE __b) {  \
        float a = __a, b = __b;                                \
        return __VA_ARGS__;                                    \
    }                                                          \
    __device__ __LIB_TWO pair_name(__LIB_TWO a, __LIB_TWO b) { \
        return {name(a.x, b.x), name(a.y, b.y)};               \
    }

#define __LIB_TERNARY(name, pair_name, ...)                                                  \
    __device__ __LIB_ONE name(__LIB_ONE a, __LIB_ONE b, __LIB_ONE c) { return __VA_ARGS__; } \
    __device__ __LIB_TWO pair_name(__LIB_TWO a, __LIB_TWO b, __LIB_TWO c) {                  \
        return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)};                                   \
    }

#define __LIB_SATURATING(name, op)              \
    __LIB_BINARY(name, name##2, a op b)         \
    __LIB_BINARY(name##_rn, name##2_rn, a op b) \
    __LIB_BINARY(name##_sat, name##2_sat, __saturatef(a op b))

__LIB_SATURATING(__hadd, +) __LIB_SATURATING(__hsub, -) __LIB_SATURATING(__hmul, *)
__LIB_BINARY(__hdiv, __h2div, a / b)
__LIB_BINARY(__hmin, __hmin2, fminf(a, b))
__LIB_BINARY(__hmax, __hmax2, fmaxf(a, b))
__LIB_BINARY(__hmin_nan, __hmin2_nan, __lib::isnan(a) | __lib::isnan(b) ? NAN : fminf(a, b))
__LIB_BINARY(__hmax_nan, __hmax2_nan, __lib::isnan(a) | __lib::isnan(b) ? NAN : fmaxf(a, b))
__LIB_UNARY(__hneg, __hneg2, -a)
__LIB_UNARY(__habs, __habs2, fabsf(a))

__LIB_TERNARY(__hfma, __hfma2, __lib::fused_stand_in<__LIB_FORMAT>(a, b, c))
__LIB_TERNARY(__hfma_sat, __hfma2_sat, __saturatef(__hfma(a, b, c)))
__LIB_TERNARY(__hfma_relu, __hfma2_relu, __hmax_nan(__hfma(a, b, c), __LIB_ONE(0.0f)))

#define __LIB_FUNCTION(name) __LIB_UNARY(h##name, h2##name, name##f(a))
__LIB_FUNCTION(floor) __LIB_FUNCTION(ceil) __LIB_FUNCTION(trunc) __LIB_FUNCTION(rint)
__LIB_FUNCTION(sqrt) __LIB_FUNCTION(rsqrt) __LIB_FUNCTION(sin) __LIB_FUNCTION(cos)
__LIB_FUNCTION(exp) __LIB_FUNCTION(exp2) __LIB_FUNCTION(exp10) __LIB_FUNCTION(tanh)
__LIB_FUNCTION(log) __LIB_FUNCTION(log2) __LIB_FUNCTION(log10)
__LIB_UNARY(htanh_approx, h2tanh_approx, tanhf(a))
__LIB_UNARY(hrcp, h2rcp, 1 / a)

// Comparisons. For pairs, one form gives ones and zeros, one a mask, and one whether both hold.

#define __LIB_COMPARISON(name, ...)                                            \
    __device__ bool __h##name(__LIB_ONE __a, __LIB_ONE __b) {                  \
        float a = __a, b = __b;                                                \
        return __VA_ARGS__;                                                    \
    }                                                                          \
    __device__ __LIB_TWO __h##name##2(__LIB_TWO a, __LIB_TWO b) {              \
        return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)};       \
    }                                                                          \
    __device__ unsigned __h##name##2_mask(__LIB_TWO a, __LIB_TWO b) {          \
        return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * ~0xffffu; \
    }                                                                          \
    __device__ bool __hb##name##2(__LIB_TWO a, __LIB_TWO b) {                  \
        return __h##name(a.x, b.x) & __h##name(a.y, b.y);                      \
    }

__LIB_COMPARISON(eq, a == b) __LIB_COMPARISON(neu, a != b)
__LIB_COMPARISON(lt, a < b) __LIB_COMPARISON(geu, !(a < b))
__LIB_COMPARISON(le, a <= b) __LIB_COMPARISON(gtu, !(a <= b))
__LIB_COMPARISON(gt, a > b) __LIB_COMPARISON(leu, !(a > b))
__LIB_COMPARISON(ge, a >= b) __LIB_COMPARISON(ltu, !(a >= b))
__LIB_COMPARISON(ne, (a < b) | (a > b)) __LIB_COMPARISON(equ, !((a < b) | (a > b)))

__device__ bool __hisnan(__LIB_ONE a) { return __lib::isnan((float)a); }
__device__ __LIB_TWO __hisnan2(__LIB_TWO a) { return __hneu2(a, a); }
__device__ int __hisinf(__LIB_ONE a) { return __lib::isinf((float)a) * ((float)a < 0 ? -1 : 1); }

// Operators

#define __LIB_OPERATOR(Type, op, name)                                               \
    __device__ Type operator op(const Type& a, const Type& b) { return name(a, b); } \
    __device__ Type& operator op##=(Type& a, const Type& b) { return a = name(a, b); }
#define __LIB_RELATION(Type, op, name) \
    __device__ bool operator op(const Type& a, const Type& b) { return name(a, b); }
#define __LIB_STEP(Type, op, ...)                                                    \
    __device__ Type& operator op##op(Type& a) { return a = a op Type(__VA_ARGS__); } \
    __device__ Type operator op##op(Type& a, int) {                                  \
        return std::exchange(a, a op Type(__VA_ARGS__));                             \
    }
#define __LIB_OPERATORS(Type, both, pair, divide, ...)                                 \
    __LIB_OPERATOR(Type, +, __hadd##pair) __LIB_OPERATOR(Type, -, __hsub##pair)        \
    __LIB_OPERATOR(Type, *, __hmul##pair) __LIB_OPERATOR(Type, /, divide)              \
    __LIB_RELATION(Type, ==, both##eq##pair) __LIB_RELATION(Type, !=, both##neu##pair) \
    __LIB_RELATION(Type, <, both##lt##pair) __LIB_RELATION(Type, <=, both##le##pair)   \
    __LIB_RELATION(Type, >, both##gt##pair) __LIB_RELATION(Type, >=, both##ge##pair)   \
    __LIB_STEP(Type, +, __VA_ARGS__) __LIB_STEP(Type, -, __VA_ARGS__)                  \
    __device__ Type operator+(const Type& a) { return a; }                             \
    __device__ Type operator-(const Type& a) { return __hneg##pair(a); }

#ifdef __LIB_SCALAR_OPERATORS
__LIB_OPERATORS(__LIB_ONE, __h, , __hdiv, 1.0f)
#endif
#ifdef __LIB_PAIR_OPERATORS
__LIB_OPERATORS(__LIB_TWO, __hb, 2, __h2div, 1.0f, 1.0f)
#endif

// Atomics

__device__ __LIB_TWO atomicAdd(__LIB_TWO* address, __LIB_TWO value) {
    unsigned seen = *(unsigned*)address, expected;
    do {
        expected = seen;
        __LIB_TWO sum = __hadd2(__lib::unpacked<__LIB_TWO>(expected), value);
        seen = atomicCAS((unsigned*)address, expected, __lib::packed(sum));
    } while (seen != expected);
    return __lib::unpacked<__LIB_TWO>(seen);
}

#if __CUDA_ARCH__ >= 700
__device__ __LIB_ONE atomicAdd(__LIB_ONE* address, __LIB_ONE value) {
    unsigned short seen = address->__x, expected;
    do {
        expected = seen;
        __LIB_ONE sum = __hadd(__LIB_NAME(__ushort_as_, )(expected), value);
        seen = atomicCAS(&address->__x, expected, sum.__x);
    } while (seen != expected);
    return __LIB_NAME(__ushort_as_, )(seen);
}
#endif
