// The floating-point formats of 16 and 8 bits, as conversions to and from float.
#pragma once

#include "rounding.h"

namespace __lib {

struct Binary16 {
    // The narrowest type that holds any product exactly.
    typedef float Product;

    // Neither direction makes a subnormal float, which is slow or flushed on some targets.
    __device__ static float widen(int bits) {
        u32 high = bits << 16;
        // The top bits of the exponent cover the sign, and keep an infinity or NaN what it is.
        float normal = mul_exact(from_bits(int(high >> 3 | 0x70000000)), 0x1p-112f);
        // Without its hidden bit. That is the smaller of the two only for a subnormal number.
        float subnormal = add_exact(normal, sub_exact(normal, 0x1p-14f));
        return from_bits(min(to_bits(normal), to_bits(subnormal)) | int(high & 0x80000000));
    }

    __device__ static int narrow(float x) {
        int magnitude = min(to_bits(fabs(x)), to_bits(65536.0f));
        // Its last place is that of the result, so a sum with it rounds. Its low bits are what the
        // two biases differ by, modulo 2^15.
        int shift = max(magnitude & 0x7f800000, to_bits(0x1p-14f)) + (13 << 23 | 2 << 10);
        int result = to_bits(add_exact(from_bits(magnitude), from_bits(shift))) + (shift >> 13);
        return select(isnan(x), narrow_nan, (result & 0x7fff) | (to_bits(x) >> 16 & 0x8000));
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
