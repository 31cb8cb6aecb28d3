// The functions that read textures.
#pragma once

#include "sampler.h"

namespace __lib {

template <int count>
using Floats =
    std::conditional_t<count == 1, float1, std::conditional_t<count == 2, float2, float4>>;

// What reading a reference to texels of type T gives.
template <class T, cudaTextureReadMode mode>
using Read = std::conditional_t<
    mode == cudaReadModeElementType, T,
    std::conditional_t<std::is_arithmetic_v<T>, float, Floats<Texel<T>::count>>>;

// The vector of four channels of a type.
__device__ char4 four_of(char), four_of(signed char);
__device__ uchar4 four_of(unsigned char);
__device__ short4 four_of(short);
__device__ ushort4 four_of(unsigned short);
__device__ int4 four_of(int);
__device__ uint4 four_of(unsigned);
__device__ float4 four_of(float);

}  // namespace __lib

// Defines a function for objects, with and without a result, and for references. `call` is a
// function of the sampler, whose further arguments may use the texture `t`.
#define __LIB_FETCH(name, parameters, call, ...)                                                 \
    template <class T> __device__ T name(cudaTextureObject_t object, __LIB_LIST parameters) {    \
        const __lib::Texture& t = *(const __lib::Texture*)object;                                \
        return __lib::call<T>(t, __VA_ARGS__).value();                                           \
    }                                                                                            \
    template <class T>                                                                           \
    __device__ void name(T* result, cudaTextureObject_t object, __LIB_LIST parameters) {         \
        const __lib::Texture& t = *(const __lib::Texture*)object;                                \
        *result = __lib::call<T>(t, __VA_ARGS__).value();                                        \
    }                                                                                            \
    template <class T, int shape, cudaTextureReadMode mode>                                      \
    __device__ __lib::Read<T, mode> name(texture<T, shape, mode> bound, __LIB_LIST parameters) { \
        const __lib::Texture& t = *bound.__object;                                               \
        return __lib::call<__lib::Read<T, mode>>(t, __VA_ARGS__).value();                        \
    }

#define __LIB_FETCH_AND_LOD(name, parameters, ...)     \
    __LIB_FETCH(name, parameters, sample, __VA_ARGS__) \
    __LIB_FETCH(name##Lod, (__LIB_LIST parameters, float level), sample, __VA_ARGS__, level)

#define __LIB_FETCHES(name, dimensions, Step, parameters, ...)                       \
    __LIB_FETCH_AND_LOD(name, parameters, __lib::Place<dimensions>{__VA_ARGS__})     \
    __LIB_FETCH(name##Grad, (__LIB_LIST parameters, Step across, Step down), sample, \
                __lib::Place<dimensions>{__VA_ARGS__}, __lib::level_of<dimensions>(t, across, down))

__LIB_FETCH(tex1Dfetch, (int x), fetch, x)
__LIB_FETCHES(tex1D, 1, float, (float x), {x})
__LIB_FETCHES(tex2D, 2, float2, (float x, float y), {x, y})
__LIB_FETCHES(tex3D, 3, float4, (float x, float y, float z), {x, y, z})
__LIB_FETCHES(tex1DLayered, 1, float, (float x, int layer), {x}, __lib::layer_of(t, layer))
__LIB_FETCHES(tex2DLayered, 2, float2, (float x, float y, int layer), {x, y},
              __lib::layer_of(t, layer))
__LIB_FETCH_AND_LOD(texCubemap, (float x, float y, float z), __lib::on_cube(t, x, y, z, 0))
__LIB_FETCH_AND_LOD(texCubemapLayered, (float x, float y, float z, int layer),
                    __lib::on_cube(t, x, y, z, layer))

template <class T>
__device__ T tex2Dgather(cudaTextureObject_t object, float x, float y, int channel = 0) {
    return __lib::gather<T>(*(const __lib::Texture*)object, {{x, y}}, channel).value();
}

template <class T>
__device__ void tex2Dgather(T* result, cudaTextureObject_t object, float x, float y,
                            int channel = 0) {
    *result = tex2Dgather<T>(object, x, y, channel);
}

template <class T, int shape, cudaTextureReadMode mode>
__device__ auto tex2Dgather(texture<T, shape, mode> bound, float x, float y, int channel = 0) {
    typedef typename __lib::Texel<__lib::Read<T, mode>>::Channel Channel;
    typedef decltype(__lib::four_of(Channel())) Four;
    return __lib::gather<Four>(*bound.__object, {{x, y}}, channel).value();
}

template <class T = float>
__device__ T texCubemapGrad(...) __LIB_UNSUPPORTED("reading a cubemap by gradients");
template <class T = float>
__device__ T texCubemapLayeredGrad(...) __LIB_UNSUPPORTED("reading a cubemap by gradients");
