// The CUDA runtime, with its C++ forms. Every .cu file starts with it.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#ifdef __CUDACC__
// Programs count on nvcc to include these.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <utility>
#endif

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {
#include "cuda2wasm/overloads.h"
#include "cuda2wasm/textures.h"
#ifdef __CUDACC__
#include "cuda2wasm/stubs.h"
#endif
}
#endif

#endif
