// Rounding to a 16-bit format. A format has `widen`, and `narrow`, which rounds to nearest.
#pragma once

#include "../inexact.h"

namespace __lib {

constexpr int narrow_nan = 0x7fff;

// Shifts right, rounding to nearest, ties to even.
__device__ int drop_bits(u32 bits, int count) {
    return (bits + ((1 << (count - 1)) - 1) + (bits >> count & 1)) >> count;
}

// A float that rounds to a narrow format as x itself would. It is odd if it is inexact, and so
// never lands on a tie.
__device__ float stand_in(Inexact<float> x) {
    bool inexact = (x.excess < 0) | (x.excess > 0);
    return from_bits(to_bits(round_toward_zero(x)) | inexact);
}
__device__ float stand_in(Inexact<double> x) {
    return stand_in(inexact_narrow(x, (float)x.nearest));
}
__device__ float stand_in(double x) { return stand_in(Inexact<double>{x, 0}); }
__device__ float stand_in(i64 x) { return stand_in(inexact_double(x)); }
__device__ float stand_in(u64 x) { return stand_in(inexact_double(x)); }
__device__ float stand_in(long x) { return stand_in((i64)x); }
__device__ float stand_in(ulong x) { return stand_in((u64)x); }
__device__ float stand_in(int x) { return stand_in((double)x); }
__device__ float stand_in(u32 x) { return stand_in((double)x); }
__device__ float stand_in(short x) { return x; }
__device__ float stand_in(ushort x) { return x; }
__device__ float stand_in(float x) { return x; }

// The same for a * b + c.
template <class Narrow> __device__ float fused_stand_in(float a, float b, float c) {
    typedef typename Narrow::Product Product;
    return stand_in(inexact_add<Product>(Product(a) * b, c));
}

// Rounds the magnitude up or down.
template <class Narrow> __device__ int narrow_directed(float x, bool away_from_zero) {
    int nearest = Narrow::narrow(x);
    float got = fabs(Narrow::widen(nearest));
    return nearest + select<int>(away_from_zero, got < fabs(x), -(got > fabs(x)));
}

// Conversions from the narrow formats saturate at every width, unlike those from float.
template <class Integer> __device__ Integer saturate_to(float x) {
    if constexpr (sizeof(Integer) >= 4) return (Integer)x;
    else return (Integer)saturate<Integer>((int)x);
}

// A pair of narrow floats as the word that it is in memory.
template <class Pair> __device__ u32 packed(Pair pair) {
    return pair.x.__x | (u32)pair.y.__x << 16;
}

template <class Pair> __device__ Pair unpacked(u32 word) {
    Pair pair;
    pair.x.__x = word, pair.y.__x = word >> 16;
    return pair;
}

}  // namespace __lib
