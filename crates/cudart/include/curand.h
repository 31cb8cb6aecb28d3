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

// cuRAND draws these from tables that it does not document.
#ifndef CUDA2WASM_ANY_POISSON
extern __typeof__(curandGeneratePoisson) curandGeneratePoisson __attribute__((error(
    "it is not supported yet: compile with -DCUDA2WASM_ANY_POISSON for numbers that have the right "
    "distribution but are not cuRAND's")));
#endif
