// Functions of one or two numbers. Those that can fold an array also have an identity.
#pragma once

template <class T>
__device__ T infinity() { return __int_as_float(0x7f800000); }

#define BINARY(EXPRESSION) \
    template <class T> __device__ static T apply(T a, T b) { return EXPRESSION; }
#define UNARY(EXPRESSION) \
    template <class T> __device__ static T apply(T x) { return EXPRESSION; }
#define IDENTITY(VALUE) \
    template <class T> __device__ static T identity() { return VALUE; }

struct Add { BINARY(a + b) IDENTITY(0) };
struct Subtract { BINARY(a - b) };
struct Multiply { BINARY(a * b) IDENTITY(1) };
struct Divide { BINARY(a / b) };
struct ExpOfDifference { BINARY(exp(a - b)) };

// As in NumPy, and unlike `fmax`, a NaN wins.
struct Max { BINARY(b > a || b != b ? b : a) IDENTITY(-infinity<T>()) };
struct Min { BINARY(b < a || b != b ? b : a) IDENTITY(infinity<T>()) };

struct Relu { UNARY(Max::apply(T(0), x)) };
struct Gelu { UNARY(T(0.5) * x * (1 + erf(x * T(0.70710678118654752440)))) };
// (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)), which costs less and does not cancel.
struct GeluTanh {
    UNARY(x / (1 + exp(T(-1.59576912160573071176) * x * (1 + T(0.044715) * x * x))))
};

#undef BINARY
#undef UNARY
#undef IDENTITY
