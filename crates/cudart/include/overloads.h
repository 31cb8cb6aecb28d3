// The runtime's C++ forms, which take typed pointers, variables and kernels.

#define __CUDA2WASM_FORM template <class _Tp> static inline cudaError_t

__CUDA2WASM_FORM cudaMalloc(_Tp** __out, size_t __size) {
    return ::cudaMalloc((void**)__out, __size);
}
__CUDA2WASM_FORM cudaMallocManaged(_Tp** __out, size_t __size, unsigned __flags = 1) {
    return ::cudaMallocManaged((void**)__out, __size, __flags);
}
__CUDA2WASM_FORM cudaHostAlloc(_Tp** __out, size_t __size, unsigned __flags) {
    return ::cudaHostAlloc((void**)__out, __size, __flags);
}
__CUDA2WASM_FORM cudaMallocHost(_Tp** __out, size_t __size, unsigned __flags = 0) {
    return ::cudaHostAlloc((void**)__out, __size, __flags);
}
__CUDA2WASM_FORM cudaMallocPitch(_Tp** __out, size_t* __pitch, size_t __width, size_t __height) {
    return ::cudaMallocPitch((void**)__out, __pitch, __width, __height);
}
__CUDA2WASM_FORM cudaMallocAsync(_Tp** __out, size_t __size, cudaStream_t __on) {
    return ::cudaMallocAsync((void**)__out, __size, __on);
}
__CUDA2WASM_FORM cudaMallocFromPoolAsync(_Tp** __out, size_t __size, cudaMemPool_t __pool,
                                         cudaStream_t __on) {
    return ::cudaMallocFromPoolAsync((void**)__out, __size, __pool, __on);
}
__CUDA2WASM_FORM cudaMallocAsync(_Tp** __out, size_t __size, cudaMemPool_t __pool,
                                 cudaStream_t __on) {
    return ::cudaMallocFromPoolAsync((void**)__out, __size, __pool, __on);
}
__CUDA2WASM_FORM cudaHostGetDevicePointer(_Tp** __out, void* __host, unsigned __flags) {
    return ::cudaHostGetDevicePointer((void**)__out, __host, __flags);
}

// Variables

#define __CUDA2WASM_ADDRESS(variable) ((const void*)__builtin_addressof(variable))

__CUDA2WASM_FORM cudaMemcpyToSymbol(const _Tp& __symbol, const void* __from, size_t __size,
                                    size_t __offset = 0,
                                    cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
    return ::cudaMemcpyToSymbol(__CUDA2WASM_ADDRESS(__symbol), __from, __size, __offset, __kind);
}
__CUDA2WASM_FORM cudaMemcpyToSymbolAsync(const _Tp& __symbol, const void* __from, size_t __size,
                                         size_t __offset = 0,
                                         cudaMemcpyKind __kind = cudaMemcpyHostToDevice,
                                         cudaStream_t __on = 0) {
    const void* __address = __CUDA2WASM_ADDRESS(__symbol);
    return ::cudaMemcpyToSymbolAsync(__address, __from, __size, __offset, __kind, __on);
}
__CUDA2WASM_FORM cudaMemcpyFromSymbol(void* __to, const _Tp& __symbol, size_t __size,
                                      size_t __offset = 0,
                                      cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
    return ::cudaMemcpyFromSymbol(__to, __CUDA2WASM_ADDRESS(__symbol), __size, __offset, __kind);
}
__CUDA2WASM_FORM cudaMemcpyFromSymbolAsync(void* __to, const _Tp& __symbol, size_t __size,
                                           size_t __offset = 0,
                                           cudaMemcpyKind __kind = cudaMemcpyDeviceToHost,
                                           cudaStream_t __on = 0) {
    const void* __address = __CUDA2WASM_ADDRESS(__symbol);
    return ::cudaMemcpyFromSymbolAsync(__to, __address, __size, __offset, __kind, __on);
}
__CUDA2WASM_FORM cudaGetSymbolAddress(void** __out, const _Tp& __symbol) {
    return ::cudaGetSymbolAddress(__out, __CUDA2WASM_ADDRESS(__symbol));
}
__CUDA2WASM_FORM cudaGetSymbolSize(size_t* __out, const _Tp& __symbol) {
    return ::cudaGetSymbolSize(__out, __CUDA2WASM_ADDRESS(__symbol));
}

// Kernels

__CUDA2WASM_FORM cudaLaunchKernel(_Tp* __kernel, dim3 __grid, dim3 __block, void** __arguments,
                                  size_t __shared = 0, cudaStream_t __on = 0) {
    return ::cudaLaunchKernel((const void*)__kernel, __grid, __block, __arguments, __shared, __on);
}
__CUDA2WASM_FORM cudaLaunchCooperativeKernel(_Tp* __kernel, dim3 __grid, dim3 __block,
                                             void** __arguments, size_t __shared = 0,
                                             cudaStream_t __on = 0) {
    const void* __address = (const void*)__kernel;
    return ::cudaLaunchCooperativeKernel(__address, __grid, __block, __arguments, __shared, __on);
}
__CUDA2WASM_FORM cudaFuncGetAttributes(cudaFuncAttributes* __out, _Tp* __kernel) {
    return ::cudaFuncGetAttributes(__out, (const void*)__kernel);
}
__CUDA2WASM_FORM cudaFuncSetAttribute(_Tp* __kernel, cudaFuncAttribute __which, int __value) {
    return ::cudaFuncSetAttribute((const void*)__kernel, __which, __value);
}
__CUDA2WASM_FORM cudaFuncSetCacheConfig(_Tp* __kernel, cudaFuncCache __cache) {
    return ::cudaFuncSetCacheConfig((const void*)__kernel, __cache);
}
__CUDA2WASM_FORM cudaFuncSetSharedMemConfig(_Tp* __kernel, cudaSharedMemConfig __banks) {
    return ::cudaFuncSetSharedMemConfig((const void*)__kernel, __banks);
}
__CUDA2WASM_FORM cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* __out, _Tp __kernel,
                                                               int __threads, size_t __shared) {
    const void* __address = (const void*)__kernel;
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(__out, __address, __threads, __shared);
}
__CUDA2WASM_FORM cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* __out, _Tp __kernel, int __threads, size_t __shared, unsigned) {
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(__out, __kernel, __threads, __shared);
}

// The host's compiler converts the arguments, as for a call.
template <class... _Parameters, class... _Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* __config,
                                             void (*__kernel)(_Parameters...),
                                             _Arguments&&... __arguments) {
    return [&](_Parameters... __values) {
        void* __list[] = {(void*)__CUDA2WASM_ADDRESS(__values)..., nullptr};
        return ::cudaLaunchKernelExC(__config, (const void*)__kernel, __list);
    }(static_cast<_Arguments&&>(__arguments)...);
}

// The largest block among those that keep the most threads resident.
template <class _Kernel, class _Shared>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(
    int* __grid, int* __block, _Kernel __kernel, _Shared __shared, int __limit = 0) {
    int __processors = 0, __blocks = 0;
    cudaError_t __status =
        ::cudaDeviceGetAttribute(&__processors, cudaDevAttrMultiProcessorCount, 0);
    *__grid = *__block = 0;
    int __threads = __limit > 0 && __limit < 1024 ? __limit : 1024;
    for (; __threads > 0 && !__status; __threads = (__threads - 1) / 32 * 32) {
        __status = ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(&__blocks, (const void*)__kernel,
                                                                   __threads, __shared(__threads));
        if (__blocks * __processors * __threads > *__grid * *__block) {
            *__grid = __blocks * __processors, *__block = __threads;
        }
    }
    return __status;
}

__CUDA2WASM_FORM cudaOccupancyMaxPotentialBlockSize(int* __grid, int* __block, _Tp __kernel,
                                                    size_t __shared = 0, int __limit = 0) {
    return ::cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        __grid, __block, __kernel, [=](int) { return __shared; }, __limit);
}

__CUDA2WASM_FORM cudaOccupancyMaxPotentialBlockSizeWithFlags(
    int* __grid, int* __block, _Tp __kernel, size_t __shared = 0, int __limit = 0, unsigned = 0) {
    return ::cudaOccupancyMaxPotentialBlockSize(__grid, __block, __kernel, __shared, __limit);
}

// The forms of CUDA 13, which name a place by its kind

static inline int __cuda2wasm_device(cudaMemLocation __place) {
    return __place.type == cudaMemLocationTypeHost ? cudaCpuDeviceId : __place.id;
}
static inline cudaError_t cudaMemAdvise(const void* __address, size_t __size,
                                        cudaMemoryAdvise __advice, cudaMemLocation __place) {
    return ::cudaMemAdvise(__address, __size, __advice, __cuda2wasm_device(__place));
}
static inline cudaError_t cudaMemPrefetchAsync(const void* __address, size_t __size,
                                               cudaMemLocation __place, unsigned,
                                               cudaStream_t __on = 0) {
    return ::cudaMemPrefetchAsync(__address, __size, __cuda2wasm_device(__place), __on);
}

#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync

// Other forms

static inline cudaError_t cudaEventCreate(cudaEvent_t* __out, unsigned __flags) {
    return ::cudaEventCreateWithFlags(__out, __flags);
}
static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* __out, cudaGraph_t __graph,
                                               cudaGraphNode_t*, char*, size_t) {
    return ::cudaGraphInstantiate(__out, __graph, 0);
}
static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __exec, cudaGraph_t __graph,
                                              cudaGraphNode_t* __node,
                                              cudaGraphExecUpdateResult* __result) {
    cudaGraphExecUpdateResultInfo __info = {cudaGraphExecUpdateError};
    cudaError_t __status = ::cudaGraphExecUpdate(__exec, __graph, &__info);
    if (__node) *__node = __info.errorNode;
    if (__result) *__result = __info.result;
    return __status;
}
