// The functions that read and write surfaces. They count x in bytes, and convert nothing.
#pragma once

#include "layout.h"

namespace __lib {

// Calls `access` with the T at a place, unless that is outside and reads as zero.
template <class T, class Access>
__device__ void on_surface(cudaSurfaceObject_t object, cudaSurfaceBoundaryMode mode, int3 at,
                           Access access) {
    const Texture& t = *(const Texture*)object;
    int3 last = {t.size[0] * t.channels * t.channel_bytes - (int)sizeof(T), t.size[1] - 1,
                 t.size[2] - 1};
    if (mode == cudaBoundaryModeClamp)
        at = {max(min(at.x, last.x), 0), max(min(at.y, last.y), 0), max(min(at.z, last.z), 0)};
    if ((at.x | at.y | at.z) >= 0 && at.x <= last.x && at.y <= last.y && at.z <= last.z)
        access(*(T*)t.address(at.x, at.y, at.z));
    else if (mode == cudaBoundaryModeTrap)
        __builtin_assert_fail("the coordinates are within the surface");
}

template <class T>
__device__ T read_surface(cudaSurfaceObject_t object, cudaSurfaceBoundaryMode mode, int3 at) {
    T result = {};
    on_surface<T>(object, mode, at, [&](const T& place) { result = place; });
    return result;
}

}  // namespace __lib

#define __LIB_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __LIB_SURFACE(name, parameters, ...)                                                     \
    template <class T>                                                                           \
    __device__ T name##read(cudaSurfaceObject_t object, __LIB_LIST parameters, __LIB_BOUNDARY) { \
        return __lib::read_surface<T>(object, mode, {__VA_ARGS__});                              \
    }                                                                                            \
    template <class T>                                                                           \
    __device__ void name##read(T* result, cudaSurfaceObject_t object, __LIB_LIST parameters,     \
                               __LIB_BOUNDARY) {                                                 \
        *result = __lib::read_surface<T>(object, mode, {__VA_ARGS__});                           \
    }                                                                                            \
    template <class T>                                                                           \
    __device__ void name##write(T value, cudaSurfaceObject_t object, __LIB_LIST parameters,      \
                                __LIB_BOUNDARY) {                                                \
        __lib::on_surface<T>(object, mode, {__VA_ARGS__}, [&](T& place) { place = value; });     \
    }

__LIB_SURFACE(surf1D, (int x), x, 0, 0)
__LIB_SURFACE(surf2D, (int x, int y), x, y, 0)
__LIB_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__LIB_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__LIB_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
__LIB_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
__LIB_SURFACE(surfCubemapLayered, (int x, int y, int face), x, y, face)
