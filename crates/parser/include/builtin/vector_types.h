// char1 to double4, with nvcc's alignment, their make_ functions, and dim3.
#pragma once

#define __LIB_VECTORS(name, T, align2, align4)                                       \
    struct __attribute__((cuda_vector)) name##1 { T x; };                            \
    struct __attribute__((cuda_vector)) __align__(align2) name##2 { T x, y; };       \
    struct __attribute__((cuda_vector)) name##3 { T x, y, z; };                      \
    struct __attribute__((cuda_vector)) __align__(align4) name##4 { T x, y, z, w; }; \
    __host__ __device__ name##1 make_##name##1(T x) { return {x}; }                  \
    __host__ __device__ name##2 make_##name##2(T x, T y) { return {x, y}; }          \
    __host__ __device__ name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }  \
    __host__ __device__ name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__LIB_VECTORS(char, signed char, 2, 4)
__LIB_VECTORS(uchar, unsigned char, 2, 4)
__LIB_VECTORS(short, short, 4, 8)
__LIB_VECTORS(ushort, unsigned short, 4, 8)
__LIB_VECTORS(int, int, 8, 16)
__LIB_VECTORS(uint, unsigned, 8, 16)
__LIB_VECTORS(long, long, 16, 16)
__LIB_VECTORS(ulong, unsigned long, 16, 16)
__LIB_VECTORS(longlong, long long, 16, 16)
__LIB_VECTORS(ulonglong, unsigned long long, 16, 16)
__LIB_VECTORS(float, float, 8, 16)
__LIB_VECTORS(double, double, 16, 16)

struct __attribute__((cuda_vector)) dim3 {
    unsigned x, y, z;

    __host__ __device__ constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1)
        : x(vx), y(vy), z(vz) {}
    __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
};
