// Bessel functions. Those of order 0 and 1 come from their power series, summed in extra
// precision, or for a large argument from Hankel's expansion. Higher orders follow by recurrence.
#pragma once

namespace __lib {

enum BesselKind { first_kind, second_kind, modified };

constexpr double bessel_far = 25;

__device__ Wide<double> reciprocal(double x) {
    double hi = 1 / x;
    Wide<double> one = product(wide(hi), wide(x));
    return {hi, (sub_exact(1.0, one.hi) - one.lo) * hi};
}

__device__ Wide<double> times(Wide<double> a, Wide<double> b) { return normalized(product(a, b)); }

__device__ double bessel_series(BesselKind kind, int order, double x) {
    Wide<double> factor = times(wide(x), wide(kind == modified ? x / 4 : -x / 4));
    Wide<double> term = wide(1.0), total = term;
    // The mean of the harmonic numbers of k and k + order.
    Wide<double> harmonic = wide(0.5 * order), weighted = harmonic;
    for (double k = 1; fabs(term.hi) > 0x1p-70; k++) {
        Wide<double> below = reciprocal(k * (k + order));
        term = times(times(term, factor), below);
        total = sum(total, term);
        harmonic = sum(harmonic, times(wide(k + 0.5 * order), below));
        weighted = sum(weighted, times(harmonic, term));
    }
    double scale = order == 0 ? 1 : x / 2;
    if (kind != second_kind) return rounded(total) * scale;

    Wide<double> logarithm =
        sum(wide_log(x), {-0x1.dadb014541eb2p-4, -0x1.be095d05c0a81p-62});  // euler - log(2)
    Wide<double> inner =
        sum(times(normalized(logarithm), normalized(total)), scaled(weighted, -1.0));
    if (order == 1 && x < 0x1p-100) return -M_2_PI / x;
    if (order == 1) inner = sum(times(normalized(inner), wide(scale)), scaled(reciprocal(x), -1.0));
    return rounded(inner) * M_2_PI;
}

// The zeros below 8 of J0, J1, Y0 and Y1, each as a sum of two numbers, and the slope there.
struct BesselZero { double hi, lo, slope; };
constexpr BesselZero bessel_zeros[4][3] = {
    // J0
    {{0x1.33d152e971b40p+1, -0x1.0f539d7da258ep-53, -0x1.09cdb36551280p-1},
     {0x1.6148f5b2c2e45p+2, 0x1.75054cd60a517p-54, 0x1.5c6e60a097823p-2}},
    // J1
    {{0x1.ea75575af6f09p+1, -0x1.60155a9d1b256p-53, -0x1.9c6cf582cbf7fp-2},
     {0x1.c0ff5f3b47250p+2, -0x1.b226d9d243827p-54, 0x1.33518b3874e8ap-2}},
    // Y0
    {{0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56, 0x1.c24371844b88ap-1},
     {0x1.fa9534d98569cp+1, -0x1.f06ae7804384ep-54, -0x1.9c34256a12a0cp-2},
     {0x1.c581dc4e72103p+2, -0x1.9774a495f56cfp-54, 0x1.334cca0697a5bp-2}},
    // Y1
    {{0x1.193bed4dff243p+1, -0x1.bd1e50d219bfdp-55, 0x1.0aa48442f014bp-1},
     {0x1.5b7fe4e87b02ep+2, 0x1.dfe7bac228e8cp-52, -0x1.5c7c556f0c19ap-2}},
};

// The series cancels next to a zero. There the differential equation gives Taylor's series.
__device__ double bessel_near_zero(BesselZero zero, int order, double x) {
    double z = zero.hi, h = (x - z) - zero.lo, square = z * z;
    // The last four terms, over the slope times h.
    double oldest = 0, older = 0, old = 0, last = 1, tail = 0;
    for (double k = 0; k < 16; k++) {
        double next = z * (k + 1) * (2 * k + 1) * last +
                      h * ((k * k + square - order) * old + h * (2 * z * older + h * oldest));
        oldest = older, older = old, old = last;
        tail += last = -h * next / (square * (k + 1) * (k + 2));
    }
    return mul_add(tail, h, h) * zero.slope;
}

__device__ double bessel_asymptotic(BesselKind kind, int order, double x) {
    // The sums of the even and odd terms, with alternating signs unless the function is modified.
    double even = 0, odd = 0, term = 1, sign = kind == modified ? 1 : -1;
    for (double k = 1; k < 20; k += 2) {
        odd += term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x;
        even += term *= sign * (4 * order - (2 * k + 1) * (2 * k + 1)) / (8 * k + 8) / x;
    }
    if (kind == modified) {
        x = at_most(x, 800.0);
        Wide<double> exponent = sum(wide(x), scaled(wide_log(2 * M_PI * x), -0.5));
        return precise_exp(normalized(exponent), 1.0) * (1 + (even - odd));
    }
    // The phase is x less an eighth of a turn, and a quarter for the order and for the second kind.
    Angle<double> angle = reduce(x);
    int quarters = 4 - order - (kind == second_kind);
    double s = sine(angle, quarters), c = sine(angle, quarters + 1);
    return select(isinf(x), 0.0, ((1 + even) * (c + s) - odd * (s - c)) * sqrt(M_1_PI) / sqrt(x));
}

__device__ double bessel(BesselKind kind, int order, double signed_x) {
    double x = fabs(signed_x), result;
    if (exceeds(x, bessel_far)) result = bessel_asymptotic(kind, order, x);
    else result = bessel_series(kind, order, x);
    if (kind != modified) {
        BesselZero nearest = bessel_zeros[2 * kind + order][0];
        for (BesselZero zero : bessel_zeros[2 * kind + order])
            if (zero.hi != 0 && x > zero.hi - 1) nearest = zero;
        if (fabs(x - nearest.hi) < 0.0625) result = bessel_near_zero(nearest, order, x);
    }
    if (kind != second_kind) return order == 0 ? result : flip_sign(result, signed_x);
    return select(x == 0, -infinity<double>(),
                  select(signed_x < 0, not_a_number<double>(), result));
}

// Rises from orders 0 and 1, which is stable for the second kind, and for the first up to x.
__device__ double bessel_rising(BesselKind kind, int order, double x) {
    double here = bessel(kind, 0, x), above = bessel(kind, 1, x);
    for (int k = 1; k <= order; k++) {
        double next = select(isinf(above), above, 2.0 * k / x * above - here);
        here = above, above = next;
    }
    return select(order < 0, not_a_number<double>(), here);
}

// Past x, the ratios of neighbouring orders come from a continued fraction, from above.
__device__ double jn(int order, double signed_x) {
    double x = fabs(signed_x), ratio = 0, all_ratios = 1;
    int stable = x < order ? (int)x : order;
    double start = stable < order ? order + 16.0 + floor(10 * cbrt((double)order)) : order;
    for (double k = start; k > stable; k--) {
        ratio = x / (2 * k - x * ratio);
        if (k <= order) all_ratios *= ratio;
    }
    double result = bessel_rising(first_kind, stable, x) * all_ratios;
    return order % 2 == 0 ? result : flip_sign(result, signed_x);
}

}  // namespace __lib

#define __LIB_BESSEL(name, kind, order)                                \
    __LIB_MATH(name, __LIB_OF_1, __lib::bessel(__lib::kind, order, x)) \
    template <class X> __device__ __lib::Promoted<X> name(X x) { return name((double)x); }
#define __LIB_OF_ORDER(name, F) F name(int order, F x)

__LIB_BESSEL(j0, first_kind, 0) __LIB_BESSEL(j1, first_kind, 1)
__LIB_BESSEL(y0, second_kind, 0) __LIB_BESSEL(y1, second_kind, 1)
__LIB_BESSEL(cyl_bessel_i0, modified, 0) __LIB_BESSEL(cyl_bessel_i1, modified, 1)
__LIB_MATH(jn, __LIB_OF_ORDER, __lib::jn(order, x))
__LIB_MATH(yn, __LIB_OF_ORDER, __lib::bessel_rising(__lib::second_kind, order, x))
