// Arithmetic on sums of two floats, for extra precision. None of it needs a fused multiply-add.
#pragma once

namespace __lib {

template <class F> struct Wide { F hi, lo; };

// a + b exactly, if a is zero or has no smaller an exponent than b.
template <class F> __device__ Wide<F> ordered_sum(F a, F b) {
    F hi = add_exact(a, b);
    return {hi, add_exact(sub_exact(a, hi), b)};
}

// a + b - sum exactly, where `sum` is a + b rounded.
template <class F> __device__ F sum_error(F a, F b, F sum) {
    F from_b = sub_exact(sum, a);
    return add_exact(sub_exact(a, sub_exact(sum, from_b)), sub_exact(b, from_b));
}

template <class F> __device__ Wide<F> sum(Wide<F> a, Wide<F> b) {
    F hi = add_exact(a.hi, b.hi);
    return {hi, sum_error(a.hi, b.hi, hi) + (a.lo + b.lo)};
}

template <class F> __device__ Wide<F> wide(F x) { return {x, F(-0.0)}; }
template <class F> __device__ Wide<F> scaled(Wide<F> x, F by) { return {x.hi * by, x.lo * by}; }
template <class F> __device__ Wide<F> normalized(Wide<F> x) { return ordered_sum(x.hi, x.lo); }
template <class F> __device__ F rounded(Wide<F> x) { return add_exact(x.hi, x.lo); }

// The same number with a `hi` of half the precision, so that two of them multiply exactly.
template <class F> __device__ Wide<F> halved(Wide<F> x) {
    F hi = leading_bits(x.hi, (Format<F>::fraction_bits + 1) / 2);
    return {hi, sub_exact(x.hi, hi) + x.lo};
}

// a * b, to about one and a half times the precision of F. It is not normalized.
template <class F> __device__ Wide<F> product(Wide<F> a, Wide<F> b) {
    Wide<F> x = halved(a), y = halved(b);
    return {mul_exact(x.hi, y.hi), mul_add(x.lo, rounded(b), x.hi * y.lo)};
}

// a / b, of normalized arguments, within one unit in the last place.
template <class F> __device__ F quotient(Wide<F> a, Wide<F> b) {
    F q = a.hi / b.hi;
    return q + mul_add(-q, b.lo, a.lo) / b.hi;
}

}  // namespace __lib
