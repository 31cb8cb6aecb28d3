// Logarithms and inverse hyperbolic functions.
#pragma once

namespace __lib {

// 2^exponent * (1 + f), where 1 + f is within a factor of the root of two of one.
template <class F> struct Factors { F exponent, f; };

__device__ float exponent_field(int bits) { return (float)(bits >> 23); }

// WebAssembly has no vector conversion from 64-bit integers, nor most CPUs a signed shift of them.
__device__ double exponent_field(i64 bits) {
    i64 biased = (u64)(bits + (1023ll << 52)) >> 52;
    return sub_exact(from_bits(to_bits(0x1p52) | biased), 0x1p52 + 1023);
}

template <class F> __device__ Factors<F> factors_of_normal(F x) {
    auto lowest = to_bits(F(M_SQRT1_2));
    auto above = to_bits(x) - lowest;
    return {exponent_field(above), from_bits((above & Format<F>::fraction) + lowest) - 1};
}

// Where the logarithm is infinite or NaN, so is the exponent, and arithmetic carries it through.
template <class F> __device__ Factors<F> factors(F x) {
    Factors<F> result = factors_of_normal(x);
    if (is_not_positive_normal(x)) {
        result = factors_of_normal(x * F(0x1p64));
        F exponent = select(x == 0, -infinity<F>(), result.exponent - 64);
        result.exponent = select(x < 0, not_a_number<F>(), select(isfinite(x), exponent, x));
    }
    return result;
}

// The logarithm of x, plus a correction below its last place.
__device__ float log_of(Factors<float> x, float correction) {
    float tail = mul_add(x.f * x.f, log_poly(x.f), correction);
    return mul_add(x.exponent, float(M_LN2), x.f + tail);
}

// log(1 + f) = 2 atanh(s) with s = f / (2 + f), and 2s = f - s f.
__device__ double log_of(Factors<double> x, double correction) {
    double s = x.f / (2 + x.f), square = s * s;
    double low = mul_add(x.exponent, ln_2(s).lo, correction);
    double tail = mul_add(s, mul_add(square, log_poly(square), -x.f), low);
    return mul_add(x.exponent, ln_2(s).hi, x.f + tail);
}

__device__ float log(float x) {
    Factors<float> parts = factors(x);
    float f = parts.f;
    return mul_add(parts.exponent, float(M_LN2), mul_add(f * f, log_poly(f), f));
}

__device__ double log(double x) { return log_of(factors(x), -0.0); }

template <class F> __device__ F log1p(F x) {
    F whole = add_exact(x, F(1));
    Factors<F> parts = factors(whole);
    F lost = sub_exact(x, whole - 1) / whole;
    bool near_zero = parts.exponent == 0;
    bool matters = !near_zero & !exceeds(parts.exponent, F(Format<F>::fraction_bits));
    parts.f = select(near_zero, x, parts.f);
    return copysign(log_of(parts, select(matters, lost, F(0))), x);
}

__device__ float log2(float x) {
    Factors<float> parts = factors(x);
    // Most of the slope is in a product that is exact even when it is not fused.
    return parts.exponent + mul_add(parts.f, 1.5f, parts.f * log2_poly(parts.f));
}

// log2(x) to 30 bits.
__device__ double long_log2(float x) {
    Factors<float> parts = factors(x);
    double f = parts.f, s = f / (2 + f);
    return mul_add(s, pow_log2_poly(s * s), (double)parts.exponent);
}

__device__ float log10(float x) { return (float)(long_log2(x) * (M_LN2 / M_LN10)); }

// The logarithm in the base where those of 2 and e are as given.
__device__ double log_in_base(double x, Wide<double> of_2, Wide<double> of_e) {
    Factors<double> parts = factors(x);
    double f = parts.f, s = f / (2 + f), square = s * s, half_f_squared = mul_exact(0.5 * f, f);
    Wide<double> natural = ordered_sum(f, -half_f_squared);
    natural.lo = mul_add(s, mul_add(square, log_poly(square), half_f_squared), natural.lo);
    double result = rounded(sum(scaled(of_2, parts.exponent), product(natural, of_e)));
    return select(isfinite(parts.exponent), result, parts.exponent);
}

__device__ double log2(double x) {
    return log_in_base(x, wide(1.0), {M_LOG2E, 0x1.777d0ffda0d24p-56});
}

__device__ double log10(double x) {
    return log_in_base(x, log10_2(x), {M_LOG10E, 0x1.95355baaafad3p-57});
}

// log(x) to about 64 bits, normalized, for a finite x above zero. It adds atanh(s) for an s short
// enough to cube exactly, and atanh(d) for the tiny d that is left.
__device__ Wide<double> wide_log(double x) {
    Factors<double> parts = factors(x);
    double f = parts.f, s = leading_bits(f / (2 + f), 17), square = s * s, cube = square * s;
    Wide<double> halves = halved(wide(f));
    double left = mul_add(-s, halves.lo, mul_add(-s, halves.hi, mul_add(s, -2.0, f)));
    double d = left / mul_add(-s, f, 2 + f);
    Wide<double> tripled = ordered_sum(3 * s, cube);
    tripled.lo += mul_add(cube * square, pow_log_poly(square), d * mul_add(d, d, 3.0));
    Wide<double> two_thirds = {2.0 / 3, 0x1.5555555555555p-55};
    return normalized(sum(scaled(ln_2(x), parts.exponent), product(tripled, two_thirds)));
}

// log(1 + t), or log(2a) if `a` is so large that t, which is then near 2a, may have overflowed.
template <class F> __device__ F log1p_unless_huge(F t, F a) {
    bool huge = a > F(0x1p60);
    return log1p(select(huge, a, t)) + select(huge, F(M_LN2), F(0));
}

template <class F> __device__ F asinh(F x) {
    F a = fabs(x), square = a * a;
    return flip_sign(log1p_unless_huge(a + square / (1 + sqrt(1 + square)), a), x);
}

template <class F> __device__ F acosh(F x) {
    F t = sub_exact(x, F(1));
    return select(t < 0, not_a_number<F>(), log1p_unless_huge(t + sqrt(mul_add(t, t, t + t)), x));
}

template <class F> __device__ F atanh(F x) {
    F a = fabs(x);
    F result = F(0.5) * log1p(2 * mul_add(a, a / (1 - a), a));
    return select(a > 1, not_a_number<F>(), flip_sign(result, x));
}

}  // namespace __lib
