// The CUDA runtime's C interface. Its functions and most of its types are generated.
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#include <limits.h>
#include <stddef.h>

#define CUDART_VERSION 12090
#define CUDARTAPI
#define CUDART_CB

// In a .cu file, `cuda2wasm cc` looks for these words after preprocessing.
#ifndef __CUDACC__
#undef __host__
#undef __device__
#undef __global__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __forceinline__
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __forceinline__ __inline__
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __cluster_dims__(...)
#define __grid_constant__
#define __device_builtin__

#ifdef __cplusplus
#define __CUDA2WASM_DEFAULT(value) = value
extern "C++" {
#include "cuda2wasm/library.h"
}
#else
#define __CUDA2WASM_DEFAULT(value)
typedef struct dim3 { unsigned x, y, z; } dim3;
#endif

#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventInterprocess 4
#define cudaEventRecordDefault 0
#define cudaEventRecordExternal 1
#define cudaEventWaitDefault 0
#define cudaEventWaitExternal 1
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceScheduleMask 7
#define cudaDeviceMapHost 8
#define cudaDeviceLmemResizeToMax 16
#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayCubemap 4
#define cudaArrayTextureGather 8
#define cudaOccupancyDefault 0
#define cudaOccupancyDisableCachingOverride 1
#define cudaPeerAccessDefault 0
#define cudaInitDeviceFlagsAreValid 1
#define cudaCpuDeviceId (-1)
#define cudaInvalidDeviceId (-2)

#include "cuda2wasm/runtime.h"
#include "library_types.h"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cudaStreamBeginCapture __cuda2wasm_begin_capture_per_thread
#endif

typedef cudaError cudaError_t;
typedef struct cudaArray cudaArray;
typedef cudaArray_t cudaArray_const_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

enum { cudaStreamAddCaptureDependencies, cudaStreamSetCaptureDependencies };
enum { cudaGraphInstantiateFlagAutoFreeOnLaunch = 1, cudaGraphInstantiateFlagUseNodePriority = 8 };

enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1 = 0,
    cudaSharedmemCarveoutMaxShared = 100
};

#define __CUDA2WASM_MAKE(Type, ...) { Type __made = {__VA_ARGS__}; return __made; }

static __inline__ cudaExtent make_cudaExtent(size_t __w, size_t __h, size_t __d)
    __CUDA2WASM_MAKE(cudaExtent, __w, __h, __d)
static __inline__ cudaPos make_cudaPos(size_t __x, size_t __y, size_t __z)
    __CUDA2WASM_MAKE(cudaPos, __x, __y, __z)
static __inline__ cudaPitchedPtr make_cudaPitchedPtr(void* __p, size_t __pitch, size_t __x,
                                                     size_t __y)
    __CUDA2WASM_MAKE(cudaPitchedPtr, __p, __pitch, __x, __y)
static __inline__ cudaChannelFormatDesc cudaCreateChannelDesc(int __x, int __y, int __z, int __w,
                                                              cudaChannelFormatKind __kind)
    __CUDA2WASM_MAKE(cudaChannelFormatDesc, __x, __y, __z, __w, __kind)

#endif
