// Conversions of narrow floats, and moving them between pairs and lanes. See api.h.

// Bits

__device__ short __LIB_NAME(__, _as_short)(__LIB_ONE a) { return a.__x; }
__device__ unsigned short __LIB_NAME(__, _as_ushort)(__LIB_ONE a) { return a.__x; }
__device__ __LIB_ONE __LIB_NAME(__ushort_as_, )(unsigned short bits) {
    return __LIB_TYPE(_raw){bits};
}
__device__ __LIB_ONE __LIB_NAME(__short_as_, )(short bits) {
    return __LIB_NAME(__ushort_as_, )(bits);
}

// Numbers

#define __LIB_DIRECTED(name, Number, away_from_zero)                                   \
    __device__ __LIB_ONE name(Number a) {                                              \
        return __LIB_NAME(__ushort_as_, )(                                             \
            __lib::narrow_directed<__LIB_FORMAT>(__lib::stand_in(a), away_from_zero)); \
    }
#define __LIB_NARROWING(prefix, Number)                                  \
    __device__ __LIB_ONE __LIB_NAME(prefix, _rn)(Number a) { return a; } \
    __LIB_DIRECTED(__LIB_NAME(prefix, _rz), Number, false)               \
    __LIB_DIRECTED(__LIB_NAME(prefix, _ru), Number, a > 0)               \
    __LIB_DIRECTED(__LIB_NAME(prefix, _rd), Number, !(a > 0))

#define __LIB_ROUNDED(suffix, Integer, round)                       \
    __device__ Integer __LIB_NAME(__, suffix)(__LIB_ONE a) {        \
        return __lib::saturate_to<Integer>(__lib::round((float)a)); \
    }
#define __LIB_INTEGER(name, Integer)                                                       \
    __LIB_NARROWING(__##name##2, Integer)                                                  \
    __LIB_ROUNDED(2##name##_rn, Integer, rint) __LIB_ROUNDED(2##name##_rz, Integer, trunc) \
    __LIB_ROUNDED(2##name##_ru, Integer, ceil) __LIB_ROUNDED(2##name##_rd, Integer, floor)

__device__ float __LIB_NAME(__, 2float)(__LIB_ONE a) { return a; }
__device__ __LIB_ONE __LIB_NAME(__float2, )(float a) { return a; }
__device__ __LIB_ONE __LIB_NAME(__double2, )(double a) { return a; }
__LIB_NARROWING(__float2, float)
__LIB_INTEGER(short, short) __LIB_INTEGER(ushort, unsigned short)
__LIB_INTEGER(int, int) __LIB_INTEGER(uint, unsigned)
__LIB_INTEGER(ll, long long) __LIB_INTEGER(ull, unsigned long long)

// Pairs

__device__ __LIB_TWO __LIB_NAME(make_, 2)(__LIB_ONE a, __LIB_ONE b) { return {a, b}; }
__device__ __LIB_TWO __LIB_NAME(__halves2, 2)(__LIB_ONE a, __LIB_ONE b) { return {a, b}; }
__device__ __LIB_TWO __LIB_NAME(__floats2, 2_rn)(float a, float b) { return {a, b}; }
__device__ __LIB_TWO __LIB_NAME(__float2, 2_rn)(float a) { return {a, a}; }
__device__ __LIB_TWO __LIB_NAME(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
__device__ float2 __LIB_NAME(__, 22float2)(__LIB_TWO a) { return {(float)a.x, (float)a.y}; }
__device__ float __low2float(__LIB_TWO a) { return a.x; }
__device__ float __high2float(__LIB_TWO a) { return a.y; }
__device__ __LIB_ONE __LIB_NAME(__low2, )(__LIB_TWO a) { return a.x; }
__device__ __LIB_ONE __LIB_NAME(__high2, )(__LIB_TWO a) { return a.y; }
__device__ __LIB_TWO __LIB_NAME(__low2, 2)(__LIB_TWO a) { return {a.x, a.x}; }
__device__ __LIB_TWO __LIB_NAME(__high2, 2)(__LIB_TWO a) { return {a.y, a.y}; }
__device__ __LIB_TWO __LIB_NAME(__lows2, 2)(__LIB_TWO a, __LIB_TWO b) { return {a.x, b.x}; }
__device__ __LIB_TWO __LIB_NAME(__highs2, 2)(__LIB_TWO a, __LIB_TWO b) { return {a.y, b.y}; }
__device__ __LIB_TWO __lowhigh2highlow(__LIB_TWO a) { return {a.y, a.x}; }

// Shuffles

#define __LIB_NARROW_SHUFFLE(name, Lane)                                               \
    __device__ __LIB_ONE name(unsigned mask, __LIB_ONE a, Lane lane, int width = 32) { \
        return __LIB_NAME(__ushort_as_, )(name(mask, (int)a.__x, lane, width));        \
    }                                                                                  \
    __device__ __LIB_TWO name(unsigned mask, __LIB_TWO a, Lane lane, int width = 32) { \
        return __lib::unpacked<__LIB_TWO>(name(mask, __lib::packed(a), lane, width));  \
    }

__LIB_NARROW_SHUFFLE(__shfl_sync, int)
__LIB_NARROW_SHUFFLE(__shfl_up_sync, unsigned)
__LIB_NARROW_SHUFFLE(__shfl_down_sync, unsigned)
__LIB_NARROW_SHUFFLE(__shfl_xor_sync, int)
