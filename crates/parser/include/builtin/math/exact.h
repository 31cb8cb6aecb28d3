// Functions whose results are exact: rounding, exponents and remainders.
#pragma once

namespace __lib {

template <class F> __device__ F nearbyint(F x) { return rint(x); }

// Adding a whole half would carry the largest number below a half up to one.
template <class F> __device__ F round(F x) {
    return trunc(add_exact(x, flip_sign(from_bits(to_bits(F(0.5)) - 1), x)));
}

template <class F> __device__ F modf(F x, F* whole) {
    *whole = trunc(x);
    return copysign(select(isinf(x), F(0), sub_exact(x, trunc(x))), x);
}

template <class F> __device__ F fdim(F x, F y) { return select(x <= y, F(0), sub_exact(x, y)); }

template <class F> __device__ F nextafter(F x, F toward) {
    auto bits = to_bits(x);
    F next = from_bits(select((x < toward) == (x > 0), bits + 1, bits - 1));
    next = select(x == 0, flip_sign(from_bits((typename Format<F>::Bits)1), toward), next);
    return select(isnan(x) | isnan(toward), not_a_number<F>(), select(x == toward, toward, next));
}

// Only the last step can round a result that is not zero.
template <class F> __device__ F ldexp(F x, int n) {
    int last = min(max(n, 1 - Format<F>::bias), Format<F>::bias);
    int rest = min(max(n - last, 2 - 2 * Format<F>::bias), 2 * Format<F>::bias);
    x = x * power_of_two<F>(rest >> 1) * power_of_two<F>(rest - (rest >> 1));
    return mul_exact(x, power_of_two<F>(last));
}

template <class F> __device__ F logb(F x) {
    Factors<F> parts = factors(fabs(x));
    return select(parts.f < 0, parts.exponent - 1, parts.exponent);
}

template <class F> __device__ int ilogb(F x) { return select(isnan(x), FP_ILOGBNAN, (int)logb(x)); }

template <class F> __device__ F frexp(F x, int* exponent) {
    int n = select(isfinite(x) & (x != 0), ilogb(x) + 1, 0);
    *exponent = n;
    return ldexp(x, -n);
}

// a modulo b, where the quotient has at most half the precision, so that every product is exact.
template <class F> __device__ F short_remainder(F a, F b) {
    F q = trunc(a / b);
    Wide<F> halves = halved(wide(b));
    F rest = mul_add(-q, halves.lo, mul_add(-q, halves.hi, a));
    return select(a < b, a, select(rest < 0, rest + b, rest));
}

template <class F> __device__ F fmod(F x, F y) {
    int short_bits = (Format<F>::fraction_bits + 1) / 2;
    F b = fabs(y), a = select(isfinite(x) & (b > 0), fabs(x), not_a_number<F>());
    while (a > b * power_of_two<F>(short_bits))
        a = short_remainder(a, ldexp(b, ilogb(a) - ilogb(b) - (short_bits - 1)));
    return flip_sign(short_remainder(a, b), x);
}

// Like CUDA's, it gives the low three bits of the quotient.
template <class F> __device__ F remquo(F x, F y, int* quotient) {
    F b = fabs(y), rest = fmod(fabs(x), 8 * b);
    int q = 0;
    for (int bit = 4; bit > 0; bit >>= 1) {
        F part = mul_exact(b, F(bit));
        q += select(rest >= part, bit, 0);
        rest = select(rest >= part, rest - part, rest);
    }
    bool up = (rest > b - rest) | ((rest == b - rest) & ((q & 1) != 0));
    q = (q + up) & 7;
    *quotient = select(signbit(x) != signbit(y), -q, q);
    return flip_sign(select(up, rest - b, rest), x);
}

template <class F> __device__ F remainder(F x, F y) {
    int quotient;
    return remquo(x, y, &quotient);
}

}  // namespace __lib
