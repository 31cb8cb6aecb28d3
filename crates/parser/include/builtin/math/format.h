// The layout of float and double, and tests on their bits.
//
// Math code keeps its main path free of branches. Special values and rare ranges sit behind one
// `if`, which vector code skips when no lane needs it.
#pragma once

namespace __lib {

template <class F> struct Format;

template <> struct Format<float> {
    typedef int Bits;
    static constexpr int fraction_bits = 23, bias = 127;
    static constexpr int sign = -0x7fffffff - 1, fraction = 0x007fffff, infinity = 0x7f800000;
};

template <> struct Format<double> {
    typedef i64 Bits;
    static constexpr int fraction_bits = 52, bias = 1023;
    static constexpr i64 sign = 1ll << 63, fraction = (1ll << 52) - 1, infinity = 0x7ffll << 52;
};

template <class F> __device__ F infinity() { return from_bits(Format<F>::infinity); }
template <class F> __device__ F not_a_number() { return from_bits(~Format<F>::sign); }

// 2^n, for n in the normal range.
template <class F> __device__ F power_of_two(typename Format<F>::Bits n) {
    return from_bits((n + Format<F>::bias) << Format<F>::fraction_bits);
}

// Whether x is NaN or has a magnitude above `limit`.
template <class F> __device__ bool exceeds(F x, F limit) {
    return to_bits(fabs(x)) > to_bits(limit);
}

template <class F> __device__ bool isnan(F x) { return exceeds(x, infinity<F>()); }
template <class F> __device__ bool isinf(F x) { return to_bits(fabs(x)) == Format<F>::infinity; }
template <class F> __device__ bool isfinite(F x) { return to_bits(fabs(x)) < Format<F>::infinity; }
template <class F> __device__ bool signbit(F x) { return to_bits(x) < 0; }

// Whether x is zero, subnormal, negative, infinite or NaN. Raising the exponent by one carries the
// last two into the sign, so that one signed comparison finds them all.
template <class F> __device__ bool is_not_positive_normal(F x) {
    auto step = Format<F>::fraction + 1;
    return to_bits(x) + step < 2 * step;
}

// x, negated if `by` has its sign bit set.
template <class F> __device__ F flip_sign(F x, F by) {
    return from_bits(to_bits(x) ^ (to_bits(by) & Format<F>::sign));
}

template <class F> __device__ F copysign(F x, F sign) { return flip_sign(fabs(x), sign); }

// One instruction, unlike `fmin`. It keeps a NaN in x.
template <class F> __device__ F at_most(F x, F limit) { return select(limit < x, limit, x); }
template <class F> __device__ F at_least(F x, F limit) { return select(x < limit, limit, x); }

// x cut to its first `bits` significant bits, so that products of it are exact.
template <class F> __device__ F leading_bits(F x, int bits) {
    return from_bits(to_bits(x) & ~(Format<F>::fraction >> (bits - 1)));
}

// The polynomial in x with these coefficients, highest first.
template <class F, class... Rest> __device__ F horner(F x, F sum, Rest... coefficients) {
    ((sum = mul_add(sum, x, coefficients)), ...);
    return sum;
}

// A whole number, as a float and as the low bits of an integer.
template <class F> struct Whole {
    F value;
    typename Format<F>::Bits low_bits;
};

// The float whose last place is worth one, for any small number added to it.
template <class F> __device__ F rounder() {
    return F(1.5) * power_of_two<F>(Format<F>::fraction_bits);
}

// The whole number nearest to x * scale, if that is small; otherwise `value` is still about right.
// `low_bits` has `offset` added at no cost.
template <class F> __device__ Whole<F> round_product(F x, F scale, int offset = 0) {
    F shift = rounder<F>() + offset;
    F shifted = mul_add(x, scale, shift);
    return {sub_exact(shifted, shift), to_bits(shifted)};
}

}  // namespace __lib
