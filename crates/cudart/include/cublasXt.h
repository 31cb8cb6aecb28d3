// cuBLASXt's matrix products, whose operands may be on the host.
#pragma once

#include <cublas_v2.h>

typedef cublasHandle_t cublasXtHandle_t;
#define cublasXtCreate cublasCreate
#define cublasXtDestroy cublasDestroy

inline cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t, int __count, int* __devices) {
    return __count == 1 && __devices[0] == 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

// A product is never cut into tiles.
inline cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t, int __size) {
    return __size > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

namespace __cuda2wasm {

// A copy of a matrix on the device.
template <class _Tp> struct __staged {
    _Tp* __data = nullptr;
    size_t __pitch, __width, __columns;
    cudaError_t __status;

    __staged(const _Tp* __from, size_t __stride, bool __flipped, size_t __m, size_t __n)
        : __pitch(__stride * sizeof(_Tp)), __width((__flipped ? __n : __m) * sizeof(_Tp)),
          __columns(__flipped ? __m : __n), __status(cudaMalloc(&__data, __pitch * __columns)) {
        if (!__status) __status = __copy(__data, __from);
    }
    ~__staged() { cudaFree(__data); }

    cudaError_t __copy(_Tp* __to, const _Tp* __from) const {
        return cudaMemcpy2D(__to, __pitch, __from, __pitch, __width, __columns, cudaMemcpyDefault);
    }
};

}  // namespace __cuda2wasm

#define __CUDA2WASM_STAGED(letter, _Tp)                                                            \
    inline cublasStatus_t cublasXt##letter##gemm(                                                  \
        cublasXtHandle_t __handle, cublasOperation_t __a_op, cublasOperation_t __b_op, size_t __m, \
        size_t __n, size_t __k, const _Tp* __alpha, const _Tp* __a, size_t __lda, const _Tp* __b,  \
        size_t __ldb, const _Tp* __beta, _Tp* __c, size_t __ldc) {                                 \
        __cuda2wasm::__staged<_Tp> __x(__a, __lda, __a_op, __m, __k),                              \
            __y(__b, __ldb, __b_op, __k, __n), __z(__c, __ldc, false, __m, __n);                   \
        if (__x.__status || __y.__status || __z.__status) return CUBLAS_STATUS_ALLOC_FAILED;       \
        cublasStatus_t __status =                                                                  \
            cublas##letter##gemm(__handle, __a_op, __b_op, __m, __n, __k, __alpha, __x.__data,     \
                                 __lda, __y.__data, __ldb, __beta, __z.__data, __ldc);             \
        if (__status) return __status;                                                             \
        return __z.__copy(__c, __z.__data) ? CUBLAS_STATUS_EXECUTION_FAILED : __status;            \
    }
__CUDA2WASM_STAGED(S, float)
__CUDA2WASM_STAGED(D, double)
