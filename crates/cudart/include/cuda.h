// The driver API's calls on devices, contexts, memory, streams and events, over the runtime's.
#pragma once

#define CUDA_VERSION 12090
#define CUDAAPI

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Errors and attributes have the runtime's numbers.
#define __CUDA2WASM_RESULTS(X)                                                                    \
    X(INVALID_VALUE, 1) X(OUT_OF_MEMORY, 2) X(NOT_INITIALIZED, 3) X(DEINITIALIZED, 4)             \
    X(NO_DEVICE, 100) X(INVALID_DEVICE, 101) X(INVALID_IMAGE, 200) X(INVALID_CONTEXT, 201)        \
    X(FILE_NOT_FOUND, 301) X(INVALID_HANDLE, 400) X(NOT_FOUND, 500) X(NOT_READY, 600)             \
    X(ILLEGAL_ADDRESS, 700) X(LAUNCH_OUT_OF_RESOURCES, 701) X(LAUNCH_TIMEOUT, 702) X(ASSERT, 710) \
    X(LAUNCH_FAILED, 719) X(NOT_PERMITTED, 800) X(NOT_SUPPORTED, 801)                             \
    X(STREAM_CAPTURE_UNSUPPORTED, 900) X(STREAM_CAPTURE_INVALIDATED, 901) X(UNKNOWN, 999)

#define __CU(name, number) CUDA_ERROR_##name = number,
typedef enum cudaError_enum { CUDA_SUCCESS, __CUDA2WASM_RESULTS(__CU) } CUresult;
#undef __CU

#define __CU(name) CU_DEVICE_ATTRIBUTE_##name
typedef enum CUdevice_attribute_enum {
    __CU(MAX_THREADS_PER_BLOCK) = 1, __CU(MAX_BLOCK_DIM_X) = 2, __CU(MAX_BLOCK_DIM_Y) = 3,
    __CU(MAX_BLOCK_DIM_Z) = 4, __CU(MAX_GRID_DIM_X) = 5, __CU(MAX_GRID_DIM_Y) = 6,
    __CU(MAX_GRID_DIM_Z) = 7, __CU(MAX_SHARED_MEMORY_PER_BLOCK) = 8,
    __CU(TOTAL_CONSTANT_MEMORY) = 9, __CU(WARP_SIZE) = 10, __CU(MAX_PITCH) = 11,
    __CU(MAX_REGISTERS_PER_BLOCK) = 12, __CU(CLOCK_RATE) = 13, __CU(TEXTURE_ALIGNMENT) = 14,
    __CU(GPU_OVERLAP) = 15, __CU(MULTIPROCESSOR_COUNT) = 16, __CU(KERNEL_EXEC_TIMEOUT) = 17,
    __CU(INTEGRATED) = 18, __CU(CAN_MAP_HOST_MEMORY) = 19, __CU(COMPUTE_MODE) = 20,
    __CU(MAXIMUM_TEXTURE1D_WIDTH) = 21, __CU(MAXIMUM_TEXTURE2D_WIDTH) = 22,
    __CU(MAXIMUM_TEXTURE2D_HEIGHT) = 23, __CU(MAXIMUM_TEXTURE3D_WIDTH) = 24,
    __CU(MAXIMUM_TEXTURE3D_HEIGHT) = 25, __CU(MAXIMUM_TEXTURE3D_DEPTH) = 26,
    __CU(MAXIMUM_TEXTURE2D_LAYERED_WIDTH) = 27, __CU(MAXIMUM_TEXTURE2D_LAYERED_HEIGHT) = 28,
    __CU(MAXIMUM_TEXTURE2D_LAYERED_LAYERS) = 29, __CU(SURFACE_ALIGNMENT) = 30,
    __CU(CONCURRENT_KERNELS) = 31, __CU(ECC_ENABLED) = 32, __CU(PCI_BUS_ID) = 33,
    __CU(PCI_DEVICE_ID) = 34, __CU(TCC_DRIVER) = 35, __CU(MEMORY_CLOCK_RATE) = 36,
    __CU(GLOBAL_MEMORY_BUS_WIDTH) = 37, __CU(L2_CACHE_SIZE) = 38,
    __CU(MAX_THREADS_PER_MULTIPROCESSOR) = 39, __CU(ASYNC_ENGINE_COUNT) = 40,
    __CU(UNIFIED_ADDRESSING) = 41, __CU(MAXIMUM_TEXTURE1D_LAYERED_WIDTH) = 42,
    __CU(MAXIMUM_TEXTURE1D_LAYERED_LAYERS) = 43, __CU(PCI_DOMAIN_ID) = 50,
    __CU(TEXTURE_PITCH_ALIGNMENT) = 51, __CU(COMPUTE_CAPABILITY_MAJOR) = 75,
    __CU(COMPUTE_CAPABILITY_MINOR) = 76, __CU(MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH) = 77,
    __CU(STREAM_PRIORITIES_SUPPORTED) = 78, __CU(GLOBAL_L1_CACHE_SUPPORTED) = 79,
    __CU(LOCAL_L1_CACHE_SUPPORTED) = 80, __CU(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) = 81,
    __CU(MAX_REGISTERS_PER_MULTIPROCESSOR) = 82, __CU(MANAGED_MEMORY) = 83,
    __CU(MULTI_GPU_BOARD) = 84, __CU(MULTI_GPU_BOARD_GROUP_ID) = 85,
    __CU(HOST_NATIVE_ATOMIC_SUPPORTED) = 86, __CU(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) = 87,
    __CU(PAGEABLE_MEMORY_ACCESS) = 88, __CU(CONCURRENT_MANAGED_ACCESS) = 89,
    __CU(COMPUTE_PREEMPTION_SUPPORTED) = 90, __CU(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) = 91,
    __CU(COOPERATIVE_LAUNCH) = 95, __CU(COOPERATIVE_MULTI_DEVICE_LAUNCH) = 96,
    __CU(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) = 97, __CU(HOST_REGISTER_SUPPORTED) = 99,
    __CU(PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) = 100,
    __CU(DIRECT_MANAGED_MEM_ACCESS_FROM_HOST) = 101, __CU(MAX_BLOCKS_PER_MULTIPROCESSOR) = 106,
    __CU(MAX_PERSISTING_L2_CACHE_SIZE) = 108, __CU(MAX_ACCESS_POLICY_WINDOW_SIZE) = 109,
    __CU(RESERVED_SHARED_MEMORY_PER_BLOCK) = 111, __CU(MEMORY_POOLS_SUPPORTED) = 115,
} CUdevice_attribute;
#undef __CU

enum { CU_COMPUTEMODE_DEFAULT, CU_COMPUTEMODE_PROHIBITED = 2, CU_COMPUTEMODE_EXCLUSIVE_PROCESS };
enum { CU_CTX_SCHED_AUTO, CU_CTX_SCHED_BLOCKING_SYNC = 4, CU_CTX_MAP_HOST = 8 };
enum { CU_MEM_ATTACH_GLOBAL = 1, CU_MEM_ATTACH_HOST };
enum { CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING };
enum { CU_EVENT_DEFAULT, CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING };

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st* CUcontext;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;

static __inline__ CUresult cuGetErrorName(CUresult __result, const char** __name) {
#define __CU(name, number) __result == number ? "CUDA_ERROR_" #name :
    *__name = __CUDA2WASM_RESULTS(__CU) __result ? (const char*)0 : "CUDA_SUCCESS";
#undef __CU
    return *__name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// The driver's failures are not the runtime's last error.
static __inline__ CUresult __cuda2wasm_result(cudaError_t __status) {
    if (__status) cudaGetLastError();
    return (CUresult)__status;
}

#define __CU(declarator, ...) \
    static __inline__ CUresult declarator { return __cuda2wasm_result(__VA_ARGS__); }

__CU(cuGetErrorString(CUresult __result, const char** __text),
     (*__text = cudaGetErrorString((cudaError_t)__result), cudaSuccess))
__CU(cuInit(unsigned __flags), __flags ? cudaErrorInvalidValue : cudaSetDevice(0))
__CU(cuDriverGetVersion(int* __out), cudaDriverGetVersion(__out))

__CU(cuDeviceGetCount(int* __out), cudaGetDeviceCount(__out))
__CU(cuDeviceGet(CUdevice* __out, int __number), cudaSetDevice(*__out = __number))
__CU(cuDeviceGetAttribute(int* __out, CUdevice_attribute __which, CUdevice __device),
     cudaDeviceGetAttribute(__out, (cudaDeviceAttr)__which, __device))
__CU(cuDeviceCanAccessPeer(int* __out, CUdevice __device, CUdevice __peer),
     cudaDeviceCanAccessPeer(__out, __device, __peer))

#define __CUDA2WASM_QUERY(declarator, ...)                               \
    static __inline__ CUresult declarator {                              \
        cudaDeviceProp __of;                                             \
        cudaError_t __status = cudaGetDeviceProperties(&__of, __device); \
        if (!__status) __VA_ARGS__;                                      \
        return __cuda2wasm_result(__status);                             \
    }
__CUDA2WASM_QUERY(cuDeviceGetName(char* __out, int __room, CUdevice __device),
                  snprintf(__out, __room, "%s", __of.name))
__CUDA2WASM_QUERY(cuDeviceTotalMem(size_t* __out, CUdevice __device), *__out = __of.totalGlobalMem)
__CUDA2WASM_QUERY(cuDeviceComputeCapability(int* __major, int* __minor, CUdevice __device),
                  *__major = __of.major, *__minor = __of.minor)

// There is one context, which is the runtime's and always current.
#define __CUDA2WASM_CONTEXT ((CUcontext)1)
#define __CUDA2WASM_ON_CONTEXT(name) \
    __CU(name(CUcontext __context),  \
         __context == __CUDA2WASM_CONTEXT ? cudaSuccess : cudaErrorDeviceUninitialized)
__CU(cuDevicePrimaryCtxRetain(CUcontext* __out, CUdevice __device),
     (*__out = __CUDA2WASM_CONTEXT, cudaSetDevice(__device)))
__CU(cuDevicePrimaryCtxRelease(CUdevice __device), cudaSetDevice(__device))
__CU(cuCtxCreate(CUcontext* __out, unsigned __flags, CUdevice __device),
     (*__out = __CUDA2WASM_CONTEXT, cudaInitDevice(__device, __flags, 1)))
__CU(cuCtxGetCurrent(CUcontext* __out), (*__out = __CUDA2WASM_CONTEXT, cudaSuccess))
__CU(cuCtxPopCurrent(CUcontext* __out), (__out && (*__out = __CUDA2WASM_CONTEXT), cudaSuccess))
__CUDA2WASM_ON_CONTEXT(cuCtxSetCurrent)
__CUDA2WASM_ON_CONTEXT(cuCtxPushCurrent)
__CUDA2WASM_ON_CONTEXT(cuCtxDestroy)
__CU(cuCtxGetDevice(CUdevice* __out), cudaGetDevice(__out))
__CU(cuCtxSynchronize(void), cudaDeviceSynchronize())

__CU(cuMemGetInfo(size_t* __free, size_t* __total), cudaMemGetInfo(__free, __total))
__CU(cuMemGetAddressRange(CUdeviceptr* __start, size_t* __size, CUdeviceptr __inside),
     __cuda2wasm_address_range(__start, __size, __inside))
__CU(cuMemAlloc(CUdeviceptr* __out, size_t __size),
     __size ? cudaMalloc((void**)__out, __size) : cudaErrorInvalidValue)
__CU(cuMemAllocManaged(CUdeviceptr* __out, size_t __size, unsigned __flags),
     __size ? cudaMallocManaged((void**)__out, __size, __flags) : cudaErrorInvalidValue)
__CU(cuMemAllocHost(void** __out, size_t __size), cudaMallocHost(__out, __size))
__CU(cuMemHostAlloc(void** __out, size_t __size, unsigned __flags),
     cudaHostAlloc(__out, __size, __flags))
__CU(cuMemFree(CUdeviceptr __address), cudaFree((void*)__address))
__CU(cuMemFreeHost(void* __address), cudaFreeHost(__address))
__CU(cuMemsetD8(CUdeviceptr __to, unsigned char __byte, size_t __size),
     cudaMemset((void*)__to, __byte, __size))

#define __CUDA2WASM_COPY(name, To, From, kind)                            \
    __CU(name(To __to, From __from, size_t __size),                       \
         cudaMemcpy((void*)__to, (const void*)__from, __size, kind))      \
    __CU(name##Async(To __to, From __from, size_t __size, CUstream __on), \
         cudaMemcpyAsync((void*)__to, (const void*)__from, __size, kind, __on))
__CUDA2WASM_COPY(cuMemcpy, CUdeviceptr, CUdeviceptr, cudaMemcpyDefault)
__CUDA2WASM_COPY(cuMemcpyHtoD, CUdeviceptr, const void*, cudaMemcpyHostToDevice)
__CUDA2WASM_COPY(cuMemcpyDtoH, void*, CUdeviceptr, cudaMemcpyDeviceToHost)
__CUDA2WASM_COPY(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr, cudaMemcpyDeviceToDevice)

__CU(cuStreamCreate(CUstream* __out, unsigned __flags), cudaStreamCreateWithFlags(__out, __flags))
__CU(cuStreamDestroy(CUstream __stream), cudaStreamDestroy(__stream))
__CU(cuStreamSynchronize(CUstream __stream), cudaStreamSynchronize(__stream))
__CU(cuStreamWaitEvent(CUstream __on, CUevent __event, unsigned __flags),
     cudaStreamWaitEvent(__on, __event, __flags))
__CU(cuEventCreate(CUevent* __out, unsigned __flags), cudaEventCreateWithFlags(__out, __flags))
__CU(cuEventDestroy(CUevent __event), cudaEventDestroy(__event))
__CU(cuEventRecord(CUevent __event, CUstream __on), cudaEventRecord(__event, __on))
__CU(cuEventSynchronize(CUevent __event), cudaEventSynchronize(__event))
__CU(cuEventElapsedTime(float* __out, CUevent __start, CUevent __end),
     cudaEventElapsedTime(__out, __start, __end))

#undef __CU
