// Parts of CUDA that are declared only so that a kernel that uses them is told so by name.
#pragma once

__device__ void* alloca(size_t) __LIB_UNSUPPORTED("`alloca`");

#define __LIB_LACKS(name, what) __device__ int name(...) __LIB_UNSUPPORTED(what);

#define __cluster_dims__(...) __LIB_UNSUPPORTED("a cluster of blocks")

__LIB_LACKS(__isGlobal, "asking for a pointer's address space")
__LIB_LACKS(__isShared, "asking for a pointer's address space")
__LIB_LACKS(__isConstant, "asking for a pointer's address space")
__LIB_LACKS(__isLocal, "asking for a pointer's address space")

typedef struct CUstream_st* cudaStream_t;
#define __LIB_RUNTIME(name) \
    __LIB_LACKS(cuda##name, "calling the CUDA runtime from a kernel (dynamic parallelism)")
__LIB_RUNTIME(DeviceSynchronize) __LIB_RUNTIME(GetLastError) __LIB_RUNTIME(PeekAtLastError)
__LIB_RUNTIME(Malloc) __LIB_RUNTIME(Free) __LIB_RUNTIME(MemcpyAsync) __LIB_RUNTIME(MemsetAsync)
__LIB_RUNTIME(StreamCreateWithFlags) __LIB_RUNTIME(StreamDestroy)

// Its headers are skipped. As a class, the name still gives a clear error before `::`.
struct __LIB_UNSUPPORTED("Thrust") thrust {};
