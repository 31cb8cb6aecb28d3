// 8-bit floats, declared only so that a kernel that uses them is told so by name.
#pragma once

#include "cuda_bf16.h"

#define __LIB_FP8(format)                                              \
    struct __LIB_UNSUPPORTED("an 8-bit float") __nv_fp8_##format {};   \
    struct __LIB_UNSUPPORTED("an 8-bit float") __nv_fp8x2_##format {}; \
    struct __LIB_UNSUPPORTED("an 8-bit float") __nv_fp8x4_##format {};

__LIB_FP8(e4m3)
__LIB_FP8(e5m2)
