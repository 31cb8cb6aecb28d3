// The parts of namespace std that nvcc's own headers bring in.
#pragma once

namespace std {

using ::size_t; using ::ptrdiff_t; using ::clock_t;
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::abs; using ::labs; using ::llabs;
using ::printf; using ::memcpy; using ::memset; using ::malloc; using ::free; using ::clock;

template <class T> __device__ constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> __device__ constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }

template <class T> __device__ constexpr const T& clamp(const T& x, const T& low, const T& high) {
    return x < low ? low : high < x ? high : x;
}

template <class T> __device__ constexpr void swap(T& a, T& b) {
    T old = a;
    a = b;
    b = old;
}

}  // namespace std
