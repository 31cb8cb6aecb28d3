// Reinterpreting bits, and converting floats to integers in each rounding mode.
#pragma once

__device__ int __float_as_int(float) __LIB_OP("bitcast");
__device__ unsigned __float_as_uint(float) __LIB_OP("bitcast");
__device__ float __int_as_float(int) __LIB_OP("bitcast");
__device__ float __uint_as_float(unsigned) __LIB_OP("bitcast");
__device__ long long __double_as_longlong(double) __LIB_OP("bitcast");
__device__ double __longlong_as_double(long long) __LIB_OP("bitcast");

__device__ int __double2hiint(double x) { return (int)(__lib::to_bits(x) >> 32); }
__device__ int __double2loint(double x) { return (int)__lib::to_bits(x); }
__device__ double __hiloint2double(int hi, int lo) {
    return __lib::from_bits((long long)hi << 32 | (unsigned)lo);
}

#define __LIB_TO_INTEGER(name, F, T)                          \
    __device__ T name##_rn(F x) { return (T)__lib::rint(x); } \
    __device__ T name##_rz(F x) { return (T)x; }              \
    __device__ T name##_ru(F x) { return (T)__lib::ceil(x); } \
    __device__ T name##_rd(F x) { return (T)__lib::floor(x); }

__LIB_TO_INTEGER(__float2int, float, int)
__LIB_TO_INTEGER(__float2uint, float, unsigned)
__LIB_TO_INTEGER(__float2ll, float, long long)
__LIB_TO_INTEGER(__float2ull, float, __lib::u64)
__LIB_TO_INTEGER(__double2int, double, int)
__LIB_TO_INTEGER(__double2uint, double, unsigned)
__LIB_TO_INTEGER(__double2ll, double, long long)
__LIB_TO_INTEGER(__double2ull, double, __lib::u64)

__device__ double __int2double_rn(int x) { return x; }
__device__ double __uint2double_rn(unsigned x) { return x; }
