// The floating-point formats of 16 and 8 bits, as conversions to and from float.
#pragma once

#include "rounding.h"

namespace __lib {

struct Binary16 {
    // The narrowest type that holds any product exactly.
    typedef float Product;

    // Neither direction makes a subnormal float, which is slow or flushed on some targets.
    __device__ static float widen(int bits) {
        int magnitude = (bits & 0x7fff) << 13, rebias = (127 - 15) << 23;
        int normal = magnitude + select(magnitude >= 0x7c00 << 13, 2 * rebias, rebias);
        float subnormal = sub_exact(from_bits(magnitude + to_bits(0x1p-14f)), 0x1p-14f);
        int result = select(magnitude < 0x0400 << 13, to_bits(subnormal), normal);
        return from_bits(result | (bits & 0x8000) << 16);
    }

    __device__ static int narrow(float x) {
        int magnitude = to_bits(fabs(x));
        int normal = min(drop_bits(magnitude - ((127 - 15) << 23), 13), 0x7c00);
        // The last place of 0.5f is that of a subnormal half.
        int subnormal = to_bits(add_exact(fabs(x), 0.5f)) - to_bits(0.5f);
        int result = select(magnitude < to_bits(0x1p-14f), subnormal, normal);
        return select(isnan(x), narrow_nan, result | (to_bits(x) >> 16 & 0x8000));
    }
};

struct BrainFloat {
    // The narrowest type that holds any product exactly.
    typedef double Product;

    __device__ static float widen(int bits) { return from_bits(bits << 16); }
    __device__ static int narrow(float x) {
        return select(isnan(x), narrow_nan, drop_bits(to_bits(x), 16));
    }
};

// An 8-bit format. The one with four bits of exponent has no infinity, and one NaN of each sign.
template <int fraction_bits> struct Quarter {
    static constexpr int bias = (1 << (6 - fraction_bits)) - 1, spare_bits = 23 - fraction_bits;
    static constexpr int largest = fraction_bits == 3 ? 0x7e : 0x7b, nan = 0x7f;

    __device__ static float widen(int bits) {
        if (fraction_bits == 2) return Binary16::widen(bits << 8);
        float value = Binary16::widen((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
        return select((bits & 0x7f) == nan, not_a_number<float>(), value);
    }

    // Without saturation, what is too large gives infinity, or NaN where there is none.
    __device__ static int narrow(float x, bool saturates = true) {
        int magnitude = to_bits(fabs(x));
        int normal = drop_bits(magnitude - ((127 - bias) << 23), spare_bits);
        // Its last place is that of a subnormal number.
        float shift = power_of_two<float>(1 - bias + spare_bits);
        int subnormal = to_bits(add_exact(fabs(x), shift)) - to_bits(shift);
        int result = select(magnitude < (128 - bias) << 23, subnormal, normal);
        result = min(result, largest + !saturates) | (to_bits(x) >> 24 & 0x80);
        return select(isnan(x), nan, result);
    }
};

}  // namespace __lib
