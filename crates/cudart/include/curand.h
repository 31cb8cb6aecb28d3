// cuRAND's host API.
#pragma once

// NVIDIA's helper_cuda.h looks for this.
#define CURAND_H_
#define CURAND_VERSION 10310

#include <cuda_runtime.h>

#include <cuda2wasm/curand.h>

typedef curandStatus_t curandStatus;
typedef curandRngType_t curandRngType;
typedef curandOrdering_t curandOrdering;
