// Complex numbers as pairs of floats or doubles.
#pragma once

typedef float2 cuFloatComplex;
typedef float2 cuComplex;
typedef double2 cuDoubleComplex;

#define __LIB_COMPLEX(Complex, Real, f)                                                   \
    __device__ Complex make_##Complex(Real re, Real im) { return {re, im}; }              \
    __device__ Real cuCreal##f(Complex a) { return a.x; }                                 \
    __device__ Real cuCimag##f(Complex a) { return a.y; }                                 \
    __device__ Real cuCabs##f(Complex a) { return hypot(a.x, a.y); }                      \
    __device__ Complex cuConj##f(Complex a) { return {a.x, -a.y}; }                       \
    __device__ Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
    __device__ Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
    __device__ Complex cuCmul##f(Complex a, Complex b) {                                  \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                            \
    }                                                                                     \
    __device__ Complex cuCfma##f(Complex a, Complex b, Complex c) {                       \
        return cuCadd##f(cuCmul##f(a, b), c);                                             \
    }                                                                                     \
    /* Scaling keeps the divisor's square in range. */                                    \
    __device__ Complex cuCdiv##f(Complex a, Complex b) {                                  \
        Real scale = 1 / (fabs(b.x) + fabs(b.y));                                         \
        b = {b.x * scale, b.y * scale};                                                   \
        Complex above = cuCmul##f({a.x * scale, a.y * scale}, cuConj##f(b));              \
        Real below = b.x * b.x + b.y * b.y;                                               \
        return {above.x / below, above.y / below};                                        \
    }

__LIB_COMPLEX(cuFloatComplex, float, f)
__LIB_COMPLEX(cuDoubleComplex, double, )

__device__ cuComplex make_cuComplex(float re, float im) { return {re, im}; }
__device__ cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
__device__ cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
    return {(float)a.x, (float)a.y};
}
