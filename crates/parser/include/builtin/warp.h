// Operations across the 32 lanes of a warp.
#pragma once

__device__ void __syncwarp(unsigned mask = 0xffffffffu) __LIB_OP("warp_sync");
__device__ unsigned __activemask() __LIB_OP("active_mask");

// Votes

namespace __lib {
__device__ u32 ballot(u32 mask, bool predicate) __LIB_OP("ballot");
}

__device__ unsigned __ballot_sync(unsigned mask, int predicate) {
    return __lib::ballot(mask, predicate != 0);
}
__device__ int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}
__device__ int __all_sync(unsigned mask, int predicate) { return !__any_sync(mask, !predicate); }
__device__ int __uni_sync(unsigned mask, int predicate) {
    return __all_sync(mask, predicate) | __all_sync(mask, !predicate);
}

// NVIDIA has retired the forms without a mask. They act on the lanes that arrive together.
__device__ unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__device__ int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__device__ int __all(int predicate) { return __all_sync(__activemask(), predicate); }

// Shuffles. The form without a mask is a template, so that a file may add its own for `double`.

#define __LIB_SHUFFLE(name, Lane, op)                                                     \
    __device__ int name##_sync(unsigned, int, Lane, int = 32) __LIB_OP(op);               \
    __device__ unsigned name##_sync(unsigned, unsigned, Lane, int = 32) __LIB_OP(op);     \
    __device__ long name##_sync(unsigned, long, Lane, int = 32) __LIB_OP(op);             \
    __device__ ulong name##_sync(unsigned, ulong, Lane, int = 32) __LIB_OP(op);           \
    __device__ long long name##_sync(unsigned, long long, Lane, int = 32) __LIB_OP(op);   \
    __device__ __lib::u64 name##_sync(unsigned, __lib::u64, Lane, int = 32) __LIB_OP(op); \
    __device__ float name##_sync(unsigned, float, Lane, int = 32) __LIB_OP(op);           \
    __device__ double name##_sync(unsigned, double, Lane, int = 32) __LIB_OP(op);         \
    template <class T> __device__ T name(T value, Lane lane, int width = 32) {            \
        return name##_sync(__activemask(), value, lane, width);                           \
    }

__LIB_SHUFFLE(__shfl, int, "shuffle.index")
__LIB_SHUFFLE(__shfl_up, unsigned, "shuffle.up")
__LIB_SHUFFLE(__shfl_down, unsigned, "shuffle.down")
__LIB_SHUFFLE(__shfl_xor, int, "shuffle.xor")

// Matches, which compare bits

namespace __lib {

template <class T> __device__ u64 match_key(T value) { return (u64)value; }
__device__ u64 match_key(float value) { return to_bits(value); }
__device__ u64 match_key(double value) { return to_bits(value); }

}  // namespace __lib

template <class T> __device__ unsigned __match_any_sync(unsigned mask, T value) {
    __lib::u64 key = __lib::match_key(value);
    unsigned same = 0;
    for (int lane = 0; lane < 32; lane++)
        same |= (unsigned)(__shfl_sync(mask, key, lane) == key) << lane;
    return same & __ballot_sync(mask, 1);
}

template <class T> __device__ unsigned __match_all_sync(unsigned mask, T value, int* all) {
    __lib::u64 key = __lib::match_key(value);
    int first = __lib::trailing_zeros(__ballot_sync(mask, 1));
    *all = __all_sync(mask, __shfl_sync(mask, key, first) == key);
    return *all ? mask : 0;
}

// Reductions. Before each step, every lane that takes part holds the result for its aligned group
// of `size` lanes, so any one of them can speak for the neighbouring group.

#if __CUDA_ARCH__ >= 800
#define __LIB_REDUCE(name, T, combined)                                              \
    __device__ T name(unsigned mask, T a) {                                          \
        unsigned members = __ballot_sync(mask, 1);                                   \
        for (unsigned size = 1; size < 32; size *= 2) {                              \
            unsigned group = ((1u << size) - 1) << ((__lib::lane() ^ size) & -size); \
            T b = __shfl_sync(mask, a, __lib::trailing_zeros(members & group));      \
            a = __lib::select<T>((members & group) != 0, combined, a);               \
        }                                                                            \
        return a;                                                                    \
    }

__LIB_REDUCE(__reduce_add_sync, int, a + b)
__LIB_REDUCE(__reduce_min_sync, int, min(a, b))
__LIB_REDUCE(__reduce_max_sync, int, max(a, b))
__LIB_REDUCE(__reduce_add_sync, unsigned, a + b)
__LIB_REDUCE(__reduce_min_sync, unsigned, min(a, b))
__LIB_REDUCE(__reduce_max_sync, unsigned, max(a, b))
__LIB_REDUCE(__reduce_and_sync, unsigned, a & b)
__LIB_REDUCE(__reduce_or_sync, unsigned, a | b)
__LIB_REDUCE(__reduce_xor_sync, unsigned, a ^ b)
#endif
