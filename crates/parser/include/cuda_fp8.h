// 8-bit floats, alone and in groups of two and four. They only convert.
#pragma once

#include "cuda_bf16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

__device__ __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                    __nv_fp8_interpretation_t format) {
    bool saturates = saturation == __NV_SATFINITE;
    return format == __NV_E4M3 ? __lib::Quarter<3>::narrow(x, saturates)
                               : __lib::Quarter<2>::narrow(x, saturates);
}

__device__ __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                              __nv_fp8_interpretation_t format) {
    return __half(format == __NV_E4M3 ? __lib::Quarter<3>::widen(x) : __lib::Quarter<2>::widen(x));
}

__device__ __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                  __nv_fp8_interpretation_t format) {
    return {__nv_cvt_fp8_to_halfraw(x, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define __LIB_HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t format
#define __LIB_TO_FP8(name, Number, ...)                                           \
    __device__ __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(Number x, __LIB_HOW) { \
        return __nv_cvt_float_to_fp8(__VA_ARGS__, saturation, format);            \
    }
#define __LIB_TO_FP8X2(name, Pair, Number)                                           \
    __device__ __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair x, __LIB_HOW) { \
        return __nv_cvt_##name##_to_fp8(Number{x.x}, saturation, format) |           \
               __nv_cvt_##name##_to_fp8(Number{x.y}, saturation, format) << 8;       \
    }

__LIB_TO_FP8(double, double, __lib::stand_in(x))
__LIB_TO_FP8(halfraw, __half_raw, __half(x))
__LIB_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat16(x))
__LIB_TO_FP8X2(float, float2, float)
__LIB_TO_FP8X2(double, double2, double)
__LIB_TO_FP8X2(halfraw, __half2_raw, __half_raw)
__LIB_TO_FP8X2(bfloat16raw, __nv_bfloat162_raw, __nv_bfloat16_raw)

// Every constructor rounds to nearest, and saturates.
#define __LIB_FP8(One, Two, Four, fraction_bits)                                                   \
    struct One {                                                                                   \
        __nv_fp8_storage_t __x;                                                                    \
        One() = default;                                                                           \
        template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>            \
        __device__ explicit One(Number x)                                                          \
            : __x(__lib::Quarter<fraction_bits>::narrow(__lib::stand_in(+x))) {}                   \
        __device__ explicit One(__half x) : One((float)x) {}                                       \
        __device__ explicit One(__nv_bfloat16 x) : One((float)x) {}                                \
        __device__ explicit operator float() const {                                               \
            return __lib::Quarter<fraction_bits>::widen(__x);                                      \
        }                                                                                          \
        __device__ explicit operator double() const { return operator float(); }                   \
        __device__ explicit operator __half() const { return operator float(); }                   \
        __device__ explicit operator __nv_bfloat16() const { return operator float(); }            \
        __device__ explicit operator bool() const { return (__x & 0x7f) != 0; }                    \
        template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>            \
        __device__ explicit operator Integer() const {                                             \
            return __lib::saturate_to<Integer>(operator float());                                  \
        }                                                                                          \
    };                                                                                             \
    struct Two {                                                                                   \
        __nv_fp8x2_storage_t __x;                                                                  \
        Two() = default;                                                                           \
        __device__ explicit Two(float2 x) : __x(One(x.x).__x | One(x.y).__x << 8) {}               \
        __device__ explicit Two(double2 x) : __x(One(x.x).__x | One(x.y).__x << 8) {}              \
        __device__ explicit Two(__half2 x) : Two(__half22float2(x)) {}                             \
        __device__ explicit Two(__nv_bfloat162 x) : Two(__bfloat1622float2(x)) {}                  \
        __device__ explicit operator float2() const {                                              \
            typedef __lib::Quarter<fraction_bits> Format;                                          \
            return {Format::widen(__x & 0xff), Format::widen(__x >> 8)};                           \
        }                                                                                          \
        __device__ explicit operator __half2() const {                                             \
            return __float22half2_rn(operator float2());                                           \
        }                                                                                          \
    };                                                                                             \
    struct Four {                                                                                  \
        __nv_fp8x4_storage_t __x;                                                                  \
        Four() = default;                                                                          \
        __device__ explicit Four(float4 x) : Four(Two(float2{x.x, x.y}), Two(float2{x.z, x.w})) {} \
        __device__ explicit Four(double4 x)                                                        \
            : Four(Two(double2{x.x, x.y}), Two(double2{x.z, x.w})) {}                              \
        __device__ explicit Four(__half2 low, __half2 high) : Four(Two(low), Two(high)) {}         \
        __device__ explicit Four(__nv_bfloat162 low, __nv_bfloat162 high)                          \
            : Four(Two(low), Two(high)) {}                                                         \
        __device__ explicit operator float4() const {                                              \
            typedef __lib::Quarter<fraction_bits> Format;                                          \
            return {Format::widen(__x & 0xff), Format::widen(__x >> 8 & 0xff),                     \
                    Format::widen(__x >> 16 & 0xff), Format::widen(__x >> 24)};                    \
        }                                                                                          \
      private:                                                                                     \
        __device__ Four(Two low, Two high) : __x(low.__x | (unsigned)high.__x << 16) {}            \
    };

__LIB_FP8(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, 3)
__LIB_FP8(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, 2)

// A power of two, the scale of a block of narrower numbers.

typedef enum cudaRoundMode {
    cudaRoundNearest,
    cudaRoundZero,
    cudaRoundPosInf,
    cudaRoundMinInf
} cudaRoundMode;

__device__ __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    return {(unsigned short)(x == 0xff ? 0x7fff : x == 0 ? 0x0040 : x << 7)};
}

// It drops the sign, and rounds either toward zero or up.
__device__ __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x, __nv_saturation_t saturation,
                                                     cudaRoundMode rounding) {
    unsigned bits = __lib::to_bits(__lib::fabs(x));
    bool rounds_up = rounding == cudaRoundPosInf && bits > 0x00400000;
    unsigned exponent = (bits + (rounds_up ? 0x7fffff : 0)) >> 23;
    return __lib::isnan(x) ? 0xff : min(exponent, saturation == __NV_SATFINITE ? 0xfeu : 0xffu);
}
