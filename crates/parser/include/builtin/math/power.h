// Powers, roots and lengths.
#pragma once

namespace __lib {

// a^y, for a finite `a` above zero and a y of magnitude up to 2^64.
__device__ float positive_pow(float a, float y) {
#ifdef __USE_FAST_MATH__
    return exp2(y * log2(a));
#else
    double exponent = y * long_log2(a);
    Whole<float> n = round_product((float)exponent, 1.0f);
    float r = (float)(exponent - n.value);
    return raise(mul_add(pow_exp2_poly(r), r, 1.0f), n);
#endif
}

__device__ double positive_pow(double a, double y) {
    return precise_exp(normalized(product(wide_log(a), wide(y))), 1.0);
}

// C's rules for the other cases, given `positive_pow(fabs(x), y)`.
template <class F> __device__ F special_pow(F x, F y, F result) {
    F a = fabs(x), half = F(0.5) * y;
    bool saturates = (a == 0) | isinf(a) | exceeds(y, F(0x1p64));
    bool whole = trunc(y) == y, odd = whole & (trunc(half) != half);
    result = select(saturates, select((a > 1) == (y > 0), infinity<F>(), F(0)), result);
    result = select(a == 1, F(1), result);
    result = select(odd, flip_sign(result, x), result);
    bool complex = (x < 0) & isfinite(x) & !whole;
    result = select(complex | isnan(x) | isnan(y), not_a_number<F>(), result);
    return select((x == 1) | (y == 0), F(1), result);
}

template <class F> __device__ F pow(F x, F y) {
    // Most exponents in real code are one of these two constants.
    if ((y == 2) | (y == 3)) return select(y == 2, x * x, x * x * x);
    F result = positive_pow(fabs(x), y);
    if (is_not_positive_normal(x) | exceeds(y, F(0x1p64))) result = special_pow(x, y, result);
    return result;
}

template <class F> __device__ F rsqrt(F x) { return 1 / sqrt(x); }

// A magnitude as scale^3 * rest, with the cube root of `rest` to about 15 bits.
struct Cubed { double scale, rest, root, exponent; };

__device__ Cubed cubed(double x) {
    Factors<double> parts = factors(fabs(x));
    Whole<double> third = round_product(parts.exponent, 1.0 / 3);
    double left = mul_add(third.value, -3.0, parts.exponent);
    double rest = (1 + parts.f) * select(left < 0, 0.5, 1 + left);
    double root = cbrt_poly(parts.f) * select(left < 0, 0.7937005, mul_add(left, 0.259921, 1.0));
    return {power_of_two<double>(third.low_bits), rest, root, parts.exponent};
}

// Both refine an estimate that is short enough to cube exactly, by the binomial series.
__device__ double cbrt(double x) {
    Cubed parts = cubed(x);
    double y = leading_bits(parts.root, 17), cube = y * y * y, d = (parts.rest - cube) / cube;
    y = mul_add(y * d, mul_add(mul_add(d, 5.0 / 81, -1.0 / 9), d, 1.0 / 3), y);
    return select(isfinite(parts.exponent), flip_sign(y * parts.scale, x), x);
}

__device__ double rcbrt(double x) {
    Cubed parts = cubed(x);
    double y = leading_bits(1 / parts.root, 17), d = mul_add(-parts.rest, y * y * y, 1.0);
    y = mul_add(y * d, mul_add(mul_add(d, 14.0 / 81, 2.0 / 9), d, 1.0 / 3), y);
    return select(isfinite(parts.exponent), flip_sign(y / parts.scale, x), 1 / x);
}

// Whether a sum of squares is so near either end of the range that it may have lost bits.
template <class F> __device__ bool is_extreme(F sum) {
    F smallest = power_of_two<F>(2 * Format<F>::fraction_bits - Format<F>::bias);
    return (sum < smallest) | exceeds(sum, 1 / smallest);
}

// The power of two that brings the sides of such a sum back into range.
template <class F> __device__ F rescaling(F sum) {
    F up = power_of_two<F>(Format<F>::bias * 3 / 4);
    return select(sum < 1, up, 1 / up);
}

template <class F> __device__ F sum_of_squares(int count, const F* values, F scale) {
    F sum = 0;
    for (int i = 0; i < count; i++) sum = mul_add(values[i] * scale, values[i] * scale, sum);
    return sum;
}

// An infinite side makes a length infinite, even beside a NaN.
template <class F> __device__ bool any_infinite(int count, const F* values) {
    bool found = false;
    for (int i = 0; i < count; i++) found |= isinf(values[i]);
    return found;
}

template <class F> __device__ F norm(int count, const F* values) {
    F sum = sum_of_squares(count, values, F(1)), result = sqrt(sum);
    if (is_extreme(sum)) {
        result = sqrt(sum_of_squares(count, values, rescaling(sum))) / rescaling(sum);
        result = select(any_infinite(count, values), infinity<F>(), result);
    }
    return result;
}

template <class F> __device__ F rnorm(int count, const F* values) {
    F rough = sum_of_squares(count, values, F(1));
    F scale = select(is_extreme(rough), rescaling(rough), F(1));
    Wide<F> squares = wide(F(0));
    for (int i = 0; i < count; i++)
        squares = sum(squares, product(wide(values[i] * scale), wide(values[i] * scale)));
    F y = halved(wide(rsqrt(rounded(squares)))).hi;
    Wide<F> near_one = product(squares, wide(y * y));
    F d = (1 - near_one.hi) - near_one.lo;
    F result = mul_add(y * d, mul_add(mul_add(d, F(0.3125), F(0.375)), d, F(0.5)), y) * scale;
    return select(any_infinite(count, values), F(0), select(isinf(y), y, result));
}

#define __LIB_LENGTHS(of_2, of_3, of_4, of_any)                \
    template <class F> __device__ F of_2(F x, F y) {           \
        F sides[] = {x, y};                                    \
        return of_any(2, sides);                               \
    }                                                          \
    template <class F> __device__ F of_3(F x, F y, F z) {      \
        F sides[] = {x, y, z};                                 \
        return of_any(3, sides);                               \
    }                                                          \
    template <class F> __device__ F of_4(F x, F y, F z, F w) { \
        F sides[] = {x, y, z, w};                              \
        return of_any(4, sides);                               \
    }

__LIB_LENGTHS(hypot, norm3d, norm4d, norm)
__LIB_LENGTHS(rhypot, rnorm3d, rnorm4d, rnorm)

}  // namespace __lib
