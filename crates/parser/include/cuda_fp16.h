// IEEE 754 half precision: `half`, `half2` and their functions.
#pragma once

#include "builtin/narrow/formats.h"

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
