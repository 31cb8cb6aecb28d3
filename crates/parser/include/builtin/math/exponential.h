// Exponentials and hyperbolic functions. Each splits its result into 2^n and a factor near one.
#pragma once

namespace __lib {

// Logarithms of two. Each `hi` is short enough that its product with any exponent is exact.
__device__ Wide<float> ln_2(float) { return {0x1.62e4p-1f, 0x1.7f7d1cp-20f}; }
__device__ Wide<double> ln_2(double) { return {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45}; }
__device__ Wide<float> log10_2(float) { return {0x1.344p-2f, 0x1.3509f8p-18f}; }
__device__ Wide<double> log10_2(double) { return {0x1.34413509f78p-2, 0x1.fef311f12b358p-46}; }

// x - n * step
template <class F> __device__ F remove_multiple(F x, F n, Wide<F> step) {
    return mul_add(n, -step.lo, mul_add(n, -step.hi, x));
}

// factor * 2^n, for a factor between 1/4 and 2. If n is far out of range, the factor may be junk.
template <class F> __device__ F raise(F factor, Whole<F> n) {
    F result = from_bits(to_bits(factor) + (n.low_bits << Format<F>::fraction_bits));
    if (exceeds(n.value, F(Format<F>::bias - 3))) {
        auto exponent = n.low_bits - to_bits(rounder<F>());
        auto half = exponent >> 1;
        F in_steps = factor * power_of_two<F>(half) * power_of_two<F>(exponent - half);
        F limit = select(n.value < 0, F(0), n.value * infinity<F>());
        result = select(exceeds(n.value, F(2 * Format<F>::bias - 2)), limit, in_steps);
    }
    return result;
}

template <class F> __device__ F exp(F x) {
    Whole<F> n = round_product(x, F(M_LOG2E));
    F r = remove_multiple(x, n.value, ln_2(x));
    return raise(mul_add(exp_poly(r), r, F(1)), n);
}

template <class F> __device__ F exp2(F x) {
    Whole<F> n = round_product(x, F(1));
    F r = sub_exact(x, n.value);
    return raise(mul_add(exp2_poly(r), r, F(1)), n);
}

template <class F> __device__ F exp10(F x) {
    Whole<F> n = round_product(x, F(M_LN10 / M_LN2));
    F r = remove_multiple(x, n.value, log10_2(x));
    return raise(mul_add(exp10_poly(r), r, F(1)), n);
}

// 2^n * (1 + head + tail): an exponential before its last roundings.
template <class F> struct Exponential {
    Whole<F> n;
    F head, tail;
};

// e^x, of a normalized argument.
template <class F> __device__ Exponential<F> exponential(Wide<F> x) {
    Whole<F> n = round_product(x.hi, F(M_LOG2E));
    Wide<F> step = ln_2(x.hi);
    Wide<F> r = ordered_sum(mul_add(n.value, -step.hi, x.hi), mul_add(n.value, -step.lo, x.lo));
    return {n, r.hi, mul_add(r.hi * r.hi, expm1_poly(r.hi), mul_add(r.lo, r.hi, r.lo))};
}

// e^x * scale, for a scale of 1 or 1/2, with hardly more than the error of its last rounding.
template <class F> __device__ F precise_exp(Wide<F> x, F scale) {
    Exponential<F> e = exponential(x);
    Wide<F> factor = ordered_sum(F(1), e.head);
    return raise((factor.hi + (factor.lo + e.tail)) * scale, e.n);
}

// e^x - 1, for a magnitude up to 80.
template <class F> __device__ Wide<F> wide_expm1(F x) {
    Exponential<F> e = exponential(wide(x));
    F scale = power_of_two<F>(e.n.low_bits);
    Wide<F> result = ordered_sum(scale - 1, scale * e.head);
    return {result.hi, mul_add(scale, e.tail, result.lo)};
}

template <class F> __device__ F expm1(F x) {
    F result = copysign(rounded(wide_expm1(x)), x);
    if (exceeds(x, F(80))) result = precise_exp(wide(x), F(1)) - 1;
    return result;
}

template <class F> __device__ F cosh(F x) {
    F half = precise_exp(wide(fabs(x)), F(0.5));
    return half + F(0.25) / half;
}

template <class F> __device__ F sinh(F x) {
    F grown = rounded(wide_expm1(fabs(x)));
    F result = F(0.5) * (grown + grown / (grown + 1));
    if (exceeds(x, F(80))) result = cosh(x);
    return flip_sign(result, x);
}

// With 2|x| = n log(2) + 2r, s = 2^n and v = r / (e^2r - 1), the result is u / (u + 2v) where
// u = (s - 1) v + s r. One formula covers all x: the error in v cancels for small and large alike.
__device__ float tanh(float x) {
    float a = at_most(fabs(x), 10.0f);
    Whole<float> n = round_product(a, float(2 * M_LOG2E), Format<float>::bias);
    float r = mul_add(n.value, float(-M_LN2 / 2), a);
    float v = mul_add(mul_add(tanh_poly(r * r), r, -0.5f), r, 0.5f);
    float s = from_bits(n.low_bits << Format<float>::fraction_bits);
    float u = mul_add(s - 1, v, s * r);
    return flip_sign(u / mul_add(v, 2.0f, u), x);
}

__device__ double tanh(double x) {
    Wide<double> grown = normalized(wide_expm1(2 * at_most(fabs(x), 20.0)));
    return flip_sign(quotient(grown, sum(grown, wide(2.0))), x);
}

}  // namespace __lib
