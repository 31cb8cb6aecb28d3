// What a texture or surface is in memory. A host fills these in, so the layout is fixed.
#pragma once

// Each is the address of a `__lib::Texture`.
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned,
    cudaChannelFormatKindUnsigned,
    cudaChannelFormatKindFloat,
    cudaChannelFormatKindNone
};
enum cudaTextureAddressMode {
    cudaAddressModeWrap,
    cudaAddressModeClamp,
    cudaAddressModeMirror,
    cudaAddressModeBorder
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    cudaTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
};

namespace __lib {

// One level of a texture. The further levels of a mipmap follow it.
struct Texture {
    void* texels;
    // Width, height and depth, which is also the number of layers or faces. An unused one is 1.
    int size[3];
    u32 row_pitch, slice_pitch;
    int channels, channel_bytes;
    cudaChannelFormatKind kind;
    cudaTextureDesc sampler;
    int levels;

    __device__ char* address(u32 byte, u32 row, u32 slice) const {
        return (char*)texels + (byte + row * row_pitch + slice * slice_pitch);
    }
};

}  // namespace __lib

// References, which NVIDIA has retired. Binding one stores an object in it.

template <class T, int shape = cudaTextureType1D,
          cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((constant_memory)) texture {
    const __lib::Texture* __object;

    // These settings are for the host, which puts them in the object.
    __device__ constexpr texture(int = 0, cudaTextureFilterMode = cudaFilterModePoint,
                                 cudaTextureAddressMode = cudaAddressModeClamp)
        : __object(nullptr) {}
    __device__ constexpr explicit texture(const __lib::Texture& object) : __object(&object) {}
};

template <class T, int shape = cudaSurfaceType1D> struct __attribute__((constant_memory)) surface {
    const __lib::Texture* __object;

    __device__ operator cudaSurfaceObject_t() const { return (cudaSurfaceObject_t)__object; }
};
