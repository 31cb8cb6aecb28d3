// Parts of CUDA that are declared only so that a kernel that uses them is told so by name.
#pragma once

__device__ void* alloca(size_t) __LIB_UNSUPPORTED("`alloca`");

#define __LIB_LACKS(name, what) __device__ int name(...) __LIB_UNSUPPORTED(what);
#define __LIB_LACKS_TEMPLATE(name, what) \
    template <class T = int> __device__ T name(...) __LIB_UNSUPPORTED(what);

#define __cluster_dims__(...) __LIB_UNSUPPORTED("a cluster of blocks")

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#define cudaTextureType1D 1
#define cudaTextureType2D 2
#define cudaTextureType3D 3
#define cudaSurfaceType1D 1
#define cudaSurfaceType2D 2
#define cudaSurfaceType3D 3

template <class T, int dimensions = 1, cudaTextureReadMode mode = cudaReadModeElementType>
struct __LIB_UNSUPPORTED("a texture reference") texture {};
template <class T, int dimensions = 1> struct __LIB_UNSUPPORTED("a surface reference") surface {};

#define __LIB_TEXTURE(name) __LIB_LACKS_TEMPLATE(name, "reading a texture")
__LIB_TEXTURE(tex1Dfetch) __LIB_TEXTURE(tex1D) __LIB_TEXTURE(tex2D) __LIB_TEXTURE(tex3D)
__LIB_TEXTURE(tex1DLod) __LIB_TEXTURE(tex2DLod) __LIB_TEXTURE(tex3DLod) __LIB_TEXTURE(tex2DGrad)
__LIB_TEXTURE(tex1DLayered) __LIB_TEXTURE(tex2DLayered) __LIB_TEXTURE(tex2Dgather)
__LIB_TEXTURE(texCubemap) __LIB_TEXTURE(texCubemapLayered)

#define __LIB_SURFACE(name) \
    __LIB_LACKS_TEMPLATE(name##read, "a surface") __LIB_LACKS_TEMPLATE(name##write, "a surface")
__LIB_SURFACE(surf1D) __LIB_SURFACE(surf2D) __LIB_SURFACE(surf3D) __LIB_SURFACE(surf2DLayered)

__LIB_LACKS(__isGlobal, "asking for a pointer's address space")
__LIB_LACKS(__isShared, "asking for a pointer's address space")
__LIB_LACKS(__isConstant, "asking for a pointer's address space")
__LIB_LACKS(__isLocal, "asking for a pointer's address space")
__LIB_LACKS(__cvta_generic_to_shared, "converting between address spaces")
__LIB_LACKS(__cvta_generic_to_global, "converting between address spaces")
__LIB_LACKS(__cvta_shared_to_generic, "converting between address spaces")

typedef struct CUstream_st* cudaStream_t;
__LIB_LACKS(cudaDeviceSynchronize, "calling the CUDA runtime from a kernel")
__LIB_LACKS(cudaGetLastError, "calling the CUDA runtime from a kernel")
__LIB_LACKS(cudaMalloc, "calling the CUDA runtime from a kernel")
__LIB_LACKS(cudaStreamCreateWithFlags, "calling the CUDA runtime from a kernel")

// Their headers are skipped. As classes, these names still give a clear error before `::`.
struct __LIB_UNSUPPORTED("Thrust") thrust {};
struct __LIB_UNSUPPORTED("CUB") cub {};
struct __LIB_UNSUPPORTED("libcu++ (`cuda::`)") cuda {};
