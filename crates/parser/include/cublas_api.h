// cuBLAS is for the host, but files count on its headers to bring in these types.
#pragma once

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
