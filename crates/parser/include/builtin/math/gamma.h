// The gamma function and its logarithm.
#pragma once

namespace __lib {

// Gamma(x) = e^log_base * factor, or e^log_base / factor if `divides`.
struct Recurrence {
    Wide<double> log_base, factor;
    bool divides;
};

// Steps from x to the nearest 2 + t, by Gamma(x + 1) = x Gamma(x).
__device__ Recurrence gamma_recurrence(double x) {
    double n = rint(x), t = sub_exact(x, n);
    Wide<double> factor = wide(1.0);
    for (double k = fmin(n, 2.0); k < fmax(n, 2.0); k++)
        factor = normalized(product(factor, ordered_sum(k, t)));
    return {ordered_sum(t * 0.42278433509846713939, t * t * lgamma_poly(t)), factor, n < 2};
}

// The logarithm of a normalized number's magnitude.
__device__ Wide<double> wide_log(Wide<double> x) {
    Wide<double> result = wide_log(fabs(x.hi));
    return {result.hi, result.lo + x.lo / x.hi};
}

// log |Gamma(x)| for a finite magnitude from 8 up: Stirling's series, reflected for x below zero.
__device__ Wide<double> far_lgamma(double x) {
    double a = fabs(x), inverse = 1 / a;
    double series = mul_add(inverse, stirling_poly(inverse * inverse), 0.41893853320467274178);
    Wide<double> result = sum(product(wide(a - 0.5), sum(wide_log(a), wide(-1.0))), wide(series));
    if (x < 0) result = scaled(sum(result, wide_log(fabs(a * sinpi(x) * M_1_PI))), -1.0);
    return result;
}

__device__ double lgamma(double x) {
    double result;
    if (exceeds(x, 8.0)) {
        Wide<double> far = far_lgamma(x);
        result = select(isinf(far.hi), far.hi, rounded(far));
    } else {
        Recurrence steps = gamma_recurrence(x);
        Wide<double> log_factor = scaled(wide_log(steps.factor), select(steps.divides, -1.0, 1.0));
        result = rounded(sum(steps.log_base, log_factor));
    }
    return select(isinf(x) | ((x <= 0) & (trunc(x) == x)), infinity<double>(), result);
}

__device__ double tgamma(double x) {
    double result;
    // The recurrence covers every factorial that a double holds exactly.
    if (exceeds(x, 24.0)) {
        result = flip_sign(precise_exp(normalized(far_lgamma(at_most(x, 200.0))), 1.0),
                           select(x < 0, sinpi(x), 1.0));
    } else {
        Recurrence steps = gamma_recurrence(x);
        double base = precise_exp(steps.log_base, 1.0);
        result = select(steps.divides, base / steps.factor.hi, base * steps.factor.hi);
    }
    return select(x == 0, 1 / x, select((x < 0) & (trunc(x) == x), not_a_number<double>(), result));
}

}  // namespace __lib
