// cuBLAS and cuBLASLt.
#pragma once

// NVIDIA's helper_cuda.h looks for this.
#define CUBLAS_API_H_
#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 9
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120900

#include <cuda_runtime.h>
#include <library_types.h>
#include <stdint.h>

#ifdef __cplusplus
#include <device/cublas_api.h>
#else
typedef struct { unsigned short x; } __half;
#endif

typedef cudaDataType cublasDataType_t;

// What an `Init` call is given. Only the address of one matters.
#define __CUDA2WASM_OPAQUE(Name) typedef struct Name { uint64_t data[8]; } Name;
__CUDA2WASM_OPAQUE(cublasLtMatmulDescOpaque_t)
__CUDA2WASM_OPAQUE(cublasLtMatrixLayoutOpaque_t)
__CUDA2WASM_OPAQUE(cublasLtMatmulPreferenceOpaque_t)

#include <cuda2wasm/cublas.h>

#ifdef __cplusplus
// Before CUDA 11, a compute type was given as a data type.
#define __CUDA2WASM_BY_DATA_TYPE(compute)                \
    (compute == CUDA_R_16F   ? CUBLAS_COMPUTE_16F        \
     : compute == CUDA_R_32F ? CUBLAS_COMPUTE_32F        \
     : compute == CUDA_R_64F ? CUBLAS_COMPUTE_64F        \
     : compute == CUDA_R_32I ? CUBLAS_COMPUTE_32I        \
                             : cublasComputeType_t(0))

inline cublasStatus_t cublasGemmEx(
    cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, const void* b,
    cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
    cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                        c_type, ldc, __CUDA2WASM_BY_DATA_TYPE(compute), algorithm);
}

inline cublasStatus_t cublasGemmBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k,
    const void* alpha, const void* const* a, cudaDataType a_type, int lda, const void* const* b,
    cudaDataType b_type, int ldb, const void* beta, void* const* c, cudaDataType c_type, int ldc,
    int batch, cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmBatchedEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta,
                               c, c_type, ldc, batch, __CUDA2WASM_BY_DATA_TYPE(compute), algorithm);
}

inline cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, long long a_step, const void* b,
    cudaDataType b_type, int ldb, long long b_step, const void* beta, void* c, cudaDataType c_type,
    int ldc, long long c_step, int batch, cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, a_step, b,
                                      b_type, ldb, b_step, beta, c, c_type, ldc, c_step, batch,
                                      __CUDA2WASM_BY_DATA_TYPE(compute), algorithm);
}
#endif
