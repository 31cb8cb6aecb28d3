// The error function, its relatives and their inverses.
#pragma once

namespace __lib {

// Where erf rounds to one.
__device__ float erf_limit(float) { return 3.92f; }
__device__ double erf_limit(double) { return 5.93; }

__device__ float erf_factor(float square) { return erf_poly(square); }
__device__ double erf_factor(double square) {
    return mul_add(square, erf_poly(square), 0.12837916709551257390);
}

// The outer cubic is flat where it reaches one, so w needs little precision there, and a single
// polynomial covers all x. Adding zero keeps the sign of a zero x.
template <class F> __device__ F erf(F x) {
    x = at_least(at_most(x, erf_limit(x)), -erf_limit(x));
    F w = mul_add(x, erf_factor(x * x), x);
    return mul_add(mul_add(w * w, F(-4.0 / 27), F(0)), w, w);
}

// e^(-r^2) / (2 erfc(r)), for r = a / unit >= 0. Halving keeps it from overflowing.
template <class F> __device__ F erfc_divisor(F a, double unit = 1) {
    F bounded = at_most(a, F(0x1p60)), t = bounded / (bounded + F(4 * unit));
    return mul_add(a, F(1 / (M_2_SQRTPI * unit)), mul_add(F(0.5) * t, erfc_poly(t), F(0.5)));
}

// e^(factor * x^2), without the error that rounding the square would bring.
template <class F> __device__ F gaussian(F x, F factor) {
    F a = at_most(fabs(x), F(64));
    return precise_exp(normalized(product(wide(a), wide(a * factor))), F(1));
}

template <class F> __device__ F erfc(F x) {
    F tail = gaussian(x, F(-1)) / (2 * erfc_divisor(fabs(x)));
    return select(x < 0, 2 - tail, tail);
}

template <class F> __device__ F erfcx(F x) {
    F result = F(0.5) / erfc_divisor(fabs(x));
    if (x < 0) result = 2 * gaussian(x, F(1)) - result;
    return result;
}

template <class F> __device__ F normcdf(F x) {
    F tail = gaussian(x, F(-0.5)) / (4 * erfc_divisor(fabs(x), M_SQRT2));
    return select(x > 0, 1 - tail, tail);
}

// The x with erf(x) = p and erfc(|x|) = tail. Whichever of the two is below a half must be exact.
__device__ double inverse_erf(double p, double tail) {
    double x = p * erfinv_poly(p * p);
    if (exceeds(p, 0.5)) {
        double depth = -log(tail), root = sqrt(depth);
        x = root * erfcinv_poly(1 / root);
        // Newton's method on log(erfc(x)), which is nearly a parabola.
        for (int step = 0; step < 2; step++) {
            double divisor = 2 * erfc_divisor(x);
            x += (mul_add(-x, x, depth) - log(divisor)) / (M_2_SQRTPI * divisor);
        }
        x = flip_sign(select(tail == 0, infinity<double>(), x), p);
    }
    return x;
}

__device__ double erfinv(double p) { return inverse_erf(p, 1 - fabs(p)); }
__device__ double erfcinv(double q) { return inverse_erf(1 - q, select(q > 1, 2 - q, q)); }
__device__ double normcdfinv(double p) { return mul_add(erfcinv(2 * p), -M_SQRT2, 0.0); }

}  // namespace __lib
