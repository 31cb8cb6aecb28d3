// Results that remember how they were rounded.
//
// The targets only round to nearest. So each operation also finds on which side of its result the
// exact value lies, and the other modes step one place if that side is the wrong one.
#pragma once

namespace __lib {

// The nearest result, and any number with the sign of the exact value minus that result.
template <class F> struct Inexact { F nearest, excess; };

template <class F> __device__ F round_up(Inexact<F> x) {
    return select(x.excess > 0, nextafter(x.nearest, infinity<F>()), x.nearest);
}
template <class F> __device__ F round_down(Inexact<F> x) {
    return select(x.excess < 0, nextafter(x.nearest, -infinity<F>()), x.nearest);
}
template <class F> __device__ F round_toward_zero(Inexact<F> x) {
    return select(signbit(x.nearest), round_up(x), round_down(x));
}

// Finite operands that overflow have an exact result on the near side of infinity.
template <class F> __device__ Inexact<F> unless_overflowed(F nearest, F excess, bool finite) {
    return {nearest, select(finite, select(isinf(nearest), -nearest, excess), F(0))};
}

template <class F> __device__ Inexact<F> inexact_add(F a, F b) {
    bool swap = fabs(a) < fabs(b);
    Wide<F> total = ordered_sum(select(swap, b, a), select(swap, a, b));
    return unless_overflowed(total.hi, total.lo, isfinite(a) & isfinite(b));
}

// The sign of a * b - c. Working on mantissas keeps a tiny difference from underflowing.
template <class F> __device__ F product_excess(F a, F b, F c) {
    int a_exponent, b_exponent;
    a = frexp(a, &a_exponent), b = frexp(b, &b_exponent);
    return fma(a, b, -ldexp(c, select(a == 0, -ilogb(c), -a_exponent - b_exponent)));
}

template <class F> __device__ Inexact<F> inexact_mul(F a, F b) {
    F nearest = mul_exact(a, b);
    return unless_overflowed(nearest, product_excess(a, b, nearest), isfinite(a) & isfinite(b));
}

template <class F> __device__ Inexact<F> inexact_div(F a, F b) {
    F q = a / b, excess = flip_sign(-product_excess(q, b, a), b);
    return unless_overflowed(q, excess, isfinite(a) & isfinite(b) & (b != 0));
}

template <class F> __device__ Inexact<F> inexact_sqrt(F a) {
    return {sqrt(a), -product_excess(sqrt(a), sqrt(a), a)};
}

__device__ Inexact<float> inexact_narrow(Inexact<double> x, float nearest) {
    double excess = sub_exact(x.nearest, (double)nearest) + x.excess;
    return {nearest, select(excess > 0, 1.0f, select(excess < 0, -1.0f, 0.0f))};
}

__device__ Inexact<float> inexact_fma(float a, float b, float c) {
    return inexact_narrow(inexact_add((double)a * b, (double)c), fma(a, b, c));
}

// Boldo and Muller's error of a fused multiply-add, scaled so that the product is near one. An
// addend far below the product counts only by its sign, and so does a product far below the addend.
__device__ Inexact<double> inexact_fma(double a, double b, double c) {
    double nearest = fma(a, b, c);
    int a_exponent, b_exponent, c_exponent;
    double x = frexp(a, &a_exponent), y = frexp(b, &b_exponent), z = frexp(c, &c_exponent);
    int scale = a_exponent + b_exponent, gap = select(c == 0, 0, c_exponent - scale);
    z = ldexp(z, max(gap, -200));
    double high = mul_exact(x, y), low = fma(x, y, -high);
    double small = add_exact(z, low), large = add_exact(high, small);
    double missed =
        add_exact(sub_exact(large, ldexp(nearest, -scale)), sum_error(high, small, large));
    double excess =
        select((gap > 200) | (high == 0), high, add_exact(missed, sum_error(z, low, small)));
    return unless_overflowed(nearest, excess, isfinite(a) & isfinite(b) & isfinite(c));
}

template <class T> __device__ Inexact<double> inexact_double(T x) {
    return inexact_add((double)(x >> 32) * 0x1p32, (double)(u32)x);
}

}  // namespace __lib
