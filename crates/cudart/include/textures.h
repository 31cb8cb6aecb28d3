// Channel formats by type, and the texture and surface references that older programs use.

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0C
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace __cuda2wasm {

// A vector's channels have the type of its `x`, and a number is its own one channel.
template <class _Tp> auto __channel(int) -> decltype(_Tp::x);
template <class _Tp> _Tp __channel(...);

inline cudaChannelFormatDesc __format(int __bits, int __count, cudaChannelFormatKind __kind) {
    return {__bits, __count > 1 ? __bits : 0, __count > 2 ? __bits : 0,
            __count > 3 ? __bits : 0, __kind};
}

}  // namespace __cuda2wasm

template <class _Tp> cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef decltype(__cuda2wasm::__channel<_Tp>(0)) _Channel;
    cudaChannelFormatKind __kind = _Channel(0.5) != _Channel(0) ? cudaChannelFormatKindFloat
                                   : _Channel(-1) < _Channel(0) ? cudaChannelFormatKindSigned
                                                                : cudaChannelFormatKindUnsigned;
    return __cuda2wasm::__format(8 * sizeof(_Channel), sizeof(_Tp) / sizeof(_Channel), __kind);
}

#define __CUDA2WASM_HALVES(name, count)                                      \
    inline cudaChannelFormatDesc cudaCreateChannelDesc##name() {             \
        return __cuda2wasm::__format(16, count, cudaChannelFormatKindFloat); \
    }
__CUDA2WASM_HALVES(Half, 1)
__CUDA2WASM_HALVES(Half1, 1)
__CUDA2WASM_HALVES(Half2, 2)
__CUDA2WASM_HALVES(Half4, 4)

struct textureReference {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
    cudaChannelFormatDesc channelDesc;
    cudaTextureReadMode __read;

    cudaError_t __bind(const cudaResourceDesc* __resource) const {
        cudaTextureDesc __sampler = {
            {addressMode[0], addressMode[1], addressMode[2]}, filterMode, __read};
        __sampler.normalizedCoords = normalized;
        return __cuda2wasm_bind_texture((void*)this, __resource, &__sampler);
    }
};

// `cuda2wasm cc` writes these for `texture<` and `surface<`, so that those names stay free.
template <class _Tp, int = 1, cudaTextureReadMode __mode = cudaReadModeElementType>
struct __cuda2wasm_texture : textureReference {
    __cuda2wasm_texture(int __normalized = 0, cudaTextureFilterMode __filter = cudaFilterModePoint,
              cudaTextureAddressMode __address = cudaAddressModeClamp)
        : textureReference{__normalized, __filter, {__address, __address, __address},
                           cudaCreateChannelDesc<_Tp>(), __mode} {}
};

template <class _Tp, int = 1> struct __cuda2wasm_surface : textureReference {
    __cuda2wasm_surface() : textureReference() {}
};

inline cudaError_t cudaBindTexture(size_t* __offset, const textureReference& __texture,
                                   const void* __address, const cudaChannelFormatDesc& __format,
                                   size_t __size = UINT_MAX) {
    cudaResourceDesc __resource = {cudaResourceTypeLinear};
    __resource.res.linear = {(void*)__address, __format, __size};
    if (__offset) *__offset = 0;
    return __texture.__bind(&__resource);
}
inline cudaError_t cudaBindTexture(size_t* __offset, const textureReference& __texture,
                                   const void* __address, size_t __size = UINT_MAX) {
    return cudaBindTexture(__offset, __texture, __address, __texture.channelDesc, __size);
}
inline cudaError_t cudaBindTexture(size_t* __offset, const textureReference* __texture,
                                   const void* __address, const cudaChannelFormatDesc* __format,
                                   size_t __size = UINT_MAX) {
    return cudaBindTexture(__offset, *__texture, __address, *__format, __size);
}

inline cudaError_t cudaBindTexture2D(size_t* __offset, const textureReference& __texture,
                                     const void* __address, const cudaChannelFormatDesc& __format,
                                     size_t __width, size_t __height, size_t __pitch) {
    cudaResourceDesc __resource = {cudaResourceTypePitch2D};
    __resource.res.pitch2D = {(void*)__address, __format, __width, __height, __pitch};
    if (__offset) *__offset = 0;
    return __texture.__bind(&__resource);
}
inline cudaError_t cudaBindTexture2D(size_t* __offset, const textureReference& __texture,
                                     const void* __address, size_t __width, size_t __height,
                                     size_t __pitch) {
    return cudaBindTexture2D(__offset, __texture, __address, __texture.channelDesc, __width,
                             __height, __pitch);
}
inline cudaError_t cudaBindTexture2D(size_t* __offset, const textureReference* __texture,
                                     const void* __address, const cudaChannelFormatDesc* __format,
                                     size_t __width, size_t __height, size_t __pitch) {
    return cudaBindTexture2D(__offset, *__texture, __address, *__format, __width, __height,
                             __pitch);
}

// An array knows its own format.
inline cudaError_t cudaBindTextureToArray(const textureReference& __texture, cudaArray_t __array,
                                          const cudaChannelFormatDesc& = {}) {
    cudaResourceDesc __resource = {cudaResourceTypeArray, {{__array}}};
    return __texture.__bind(&__resource);
}
inline cudaError_t cudaBindSurfaceToArray(const textureReference& __surface, cudaArray_t __array,
                                          const cudaChannelFormatDesc& = {}) {
    return cudaBindTextureToArray(__surface, __array);
}

inline cudaError_t cudaUnbindTexture(const textureReference& __texture) {
    return __texture.__bind(0);
}
inline cudaError_t cudaUnbindTexture(const textureReference* __texture) {
    return __texture->__bind(0);
}
