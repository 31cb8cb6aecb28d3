// IEEE 754 half precision: `half`, `half2` and their functions.
#pragma once

#include "builtin/narrow/rounding.h"

namespace __lib {

struct Binary16 {
    // The narrowest type that holds any product exactly.
    typedef float Product;

    // Neither direction makes a subnormal float, which is slow or flushed on some targets.
    __device__ static float widen(int bits) {
        int magnitude = (bits & 0x7fff) << 13, rebias = (127 - 15) << 23;
        int normal = magnitude + select(magnitude >= 0x7c00 << 13, 2 * rebias, rebias);
        float subnormal = sub_exact(from_bits(magnitude + to_bits(0x1p-14f)), 0x1p-14f);
        int result = select(magnitude < 0x0400 << 13, to_bits(subnormal), normal);
        return from_bits(result | (bits & 0x8000) << 16);
    }

    __device__ static int narrow(float x) {
        int magnitude = to_bits(fabs(x));
        int normal = min(drop_bits(magnitude - ((127 - 15) << 23), 13), 0x7c00);
        // The last place of 0.5f is that of a subnormal half.
        int subnormal = to_bits(add_exact(fabs(x), 0.5f)) - to_bits(0.5f);
        int result = select(magnitude < to_bits(0x1p-14f), subnormal, normal);
        return select(isnan(x), narrow_nan, result | (to_bits(x) >> 16 & 0x8000));
    }
};

}  // namespace __lib

#define __LIB_FORMAT __lib::Binary16
#define __LIB_NAME(before, after) before##half##after
#define __LIB_TYPE(after) __half##after
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __LIB_SCALAR_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __LIB_PAIR_OPERATORS
#endif
#include "builtin/narrow/api.h"

__device__ __half2 __half2half2(__half a) { return {a, a}; }

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
