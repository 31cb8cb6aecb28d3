// CUB's collectives for warps and blocks. Its algorithms for a whole device are host code.
#pragma once

#define CUB_VERSION 200802
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 8
#define CUB_SUBMINOR_VERSION 2
#define CUB_NS_QUALIFIER ::cub
#define CUB_RUNTIME_FUNCTION __host__ __device__

#define CUB_PTX_ARCH __CUDA_ARCH__
#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#define CUB_WARP_THREADS(unused) 32
#define CUB_LOG_WARP_THREADS(unused) 5

#define CUB_MAX(a, b) ((a) < (b) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_QUOTIENT_FLOOR(a, b) ((a) / (b))
#define CUB_QUOTIENT_CEILING(a, b) (((a) + (b) - 1) / (b))
#define CUB_ROUND_UP_NEAREST(a, b) (CUB_QUOTIENT_CEILING(a, b) * (b))
#define CUB_ROUND_DOWN_NEAREST(a, b) (CUB_QUOTIENT_FLOOR(a, b) * (b))

#include "../builtin/cub/basics.h"
#include "../builtin/cub/exchange.h"
#include "../builtin/cub/iterators.h"
#include "../builtin/cub/neighbours.h"
#include "../builtin/cub/reduce.h"
#include "../builtin/cub/scan.h"
#include "../builtin/cub/sort.h"
#include "../builtin/cub/transfer.h"
