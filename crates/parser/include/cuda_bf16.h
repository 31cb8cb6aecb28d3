// The upper half of a float: `nv_bfloat16`, `nv_bfloat162` and their functions.
#pragma once

#include "cuda_fp16.h"

#define __LIB_FORMAT __lib::BrainFloat
#define __LIB_NAME(before, after) before##bfloat16##after
#define __LIB_TYPE(after) __nv_bfloat16##after
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __LIB_SCALAR_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __LIB_PAIR_OPERATORS
#endif
#include "builtin/narrow/api.h"

__device__ __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
