#pragma once

// In a class: the comparisons with an `Other` that follow from `==` and `<`.
#define __LIB_DERIVED_COMPARISONS(head, ...)                                                       \
    head __device__ constexpr bool operator!=(const __VA_ARGS__& b) const {                        \
        return !(*this == b);                                                                      \
    }                                                                                              \
    head __device__ constexpr bool operator>(const __VA_ARGS__& b) const { return b < *this; }     \
    head __device__ constexpr bool operator<=(const __VA_ARGS__& b) const { return !(b < *this); } \
    head __device__ constexpr bool operator>=(const __VA_ARGS__& b) const { return !(*this < b); }
