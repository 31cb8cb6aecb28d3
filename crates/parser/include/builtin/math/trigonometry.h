// Sines, cosines and tangents, and their inverses.
#pragma once

namespace __lib {

__device__ Wide<float> half_pi(float) { return {0x1.921fb6p0f, -0x1.777a5cp-25f}; }
__device__ Wide<double> half_pi(double) { return {M_PI_2, 0x1.1a62633145c07p-54}; }

// quadrant * pi/2 + r + tail, with r up to pi/4. Only the low two bits of `quadrant` count.
template <class F> struct Angle {
    F r, tail;
    typename Format<F>::Bits quadrant;
};

// Takes off a multiple of pi/2 = a + b + c + d, which is small enough to multiply the first three
// exactly. All four are positive, which keeps the sign of a zero.
template <class F> __device__ Angle<F> reduce_in_steps(F x, F a, F b, F c, F d) {
    Whole<F> n = round_product(x, F(M_2_PI));
    F first = mul_add(n.value, -a, x);
    F second = mul_add(n.value, -b, first);
    F third = mul_add(n.value, -c, second);
    F tail = sum_error(first, n.value * -b, second) + sum_error(second, n.value * -c, third);
    return {mul_add(n.value, -d, third), tail, n.low_bits};
}

// The bits of 2/pi, after a word of zeros.
__device__ constexpr u64 two_over_pi[20] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

__device__ u64 two_over_pi_from(int bit) {
    return two_over_pi[bit >> 6] << (bit & 63) | two_over_pi[(bit >> 6) + 1] >> 1 >> (~bit & 63);
}

// Payne and Hanek's method: of 2/pi, only a window of bits adds anything but whole turns.
__device__ Angle<double> reduce_huge(double x) {
    i64 bits = to_bits(fabs(x));
    u64 mantissa = (bits & Format<double>::fraction) | 1ll << 52;
    int start = (int)(bits >> 52) - (1023 + 52) + 62;

    // x * 2/pi modulo 4, with two bits before the point and 126 after.
    u64 middle = two_over_pi_from(start + 64);
    u64 carried = __umul64hi(mantissa, two_over_pi_from(start + 128));
    u64 low = mantissa * middle + carried;
    u64 high = mantissa * two_over_pi_from(start) + __umul64hi(mantissa, middle) + (low < carried);

    i64 quadrant = (high + (1ll << 61)) >> 62;
    i64 rest = high - (quadrant << 62);
    double first = (double)(rest >> 20) * 0x1p-42;
    double second = (double)(i64)((rest & 0xfffff) << 32 | low >> 32) * 0x1p-94;
    Wide<double> turns = sum(wide(first), {second, (double)(u32)low * 0x1p-126});
    Wide<double> r = normalized(product(turns, half_pi(x)));
    r = scaled(r, select(isfinite(x), copysign(1.0, x), not_a_number<double>()));
    return {r.hi, r.lo, select(x < 0, -quadrant, quadrant)};
}

__device__ Angle<double> reduce(double x) {
    Angle<double> angle = reduce_in_steps(
        x, 0x1.921fb544p0, 0x1.0b4611a4p-34, 0x1.13198a2cp-65, 0x1.01b839a25204ap-96);
    if (exceeds(x, 0x1.8p22)) angle = reduce_huge(x);
    return angle;
}

__device__ Angle<float> reduce(float x) {
    Angle<float> angle = reduce_in_steps(x, 0x1.92p0f, 0x1.fb4p-12f, 0x1.444p-24f, 0x1.68c234p-39f);
    if (exceeds(x, 0x1.8p12f)) {
        Angle<double> precise = reduce((double)x);
        float r = (float)precise.r;
        angle = {r, (float)(precise.r - r), (int)precise.quadrant};
    }
    return angle;
}

// x half turns.
__device__ Angle<double> reduce_half_turns(double x) {
    x = mul_add(trunc(0.5 * x), -2.0, x);
    Whole<double> n = round_product(x, 2.0);
    return {mul_add(n.value, -0.5, x) * M_PI, 0.0, n.low_bits};
}

// The sine of the angle plus some quarter turns. Calls on one angle share all but the last steps.
template <class F> __device__ F sine(Angle<F> angle, int quarter_turns) {
    F r = angle.r, square = r * r;
    // Adding zero makes a zero cube positive, and so keeps the sign of a zero r.
    F odd = mul_add(mul_add(square, r, F(0)), sin_poly(square), r);
    F even = mul_add(square, cos_poly(square), F(1));
    auto quadrant = angle.quadrant + quarter_turns;
    F magnitude = select((quadrant & 1) == 0, odd, even);
    return flip_sign(magnitude, from_bits(quadrant << (8 * sizeof(F) - 2)));
}

template <class F> __device__ F sin(F x) { return sine(reduce(x), 0); }
template <class F> __device__ F cos(F x) { return sine(reduce(x), 1); }

__device__ double sinpi(double x) {
    return select(isfinite(x) & (trunc(x) == x), copysign(0.0, x), sine(reduce_half_turns(x), 0));
}

// Adding zero makes every zero positive.
__device__ double cospi(double x) { return add_exact(sine(reduce_half_turns(x), 1), 0.0); }

__device__ float tan(float x) {
    Angle<float> angle = reduce(x);
    return sine(angle, 0) / sine(angle, 1);
}

__device__ double tan(double x) {
    Angle<double> angle = reduce(x);
    double r = angle.r, square = r * r;
    double from_tail = angle.tail * mul_add(square, -0.5, 1.0);
    Wide<double> s = ordered_sum(r, mul_add(square * r, sin_poly(square), from_tail));
    Wide<double> c = ordered_sum(1.0, mul_add(square, cos_poly(square), -r * angle.tail));
    bool odd = (angle.quadrant & 1) != 0;
    Wide<double> above = {select(odd, -c.hi, s.hi), select(odd, -c.lo, s.lo)};
    Wide<double> below = {select(odd, s.hi, c.hi), select(odd, s.lo, c.lo)};
    return select(x == 0, x, quotient(above, below));
}

// The fast forms have a bound on absolute error only, so they skip the exact reduction.
__device__ float fast_sine(float x, bool cosine) {
    float half_turns = mul_exact(x, float(M_1_PI)), n = rint(half_turns);
    float r = half_turns - n, square = r * r;
    float even = mul_add(square, fast_cos_poly(square), 1.0f), odd = r * fast_sin_poly(square);
    int parity = to_bits(add_exact(n, rounder<float>())) << 31;
    return from_bits(to_bits(select(cosine, even, odd)) ^ parity);
}

// quarter_turns * pi/2 + t + t * factor, for a small factor.
template <class F> __device__ F turn_by(F quarter_turns, F t, F factor) {
    Wide<F> step = half_pi(t);
    return mul_add(quarter_turns, step.hi, t) + mul_add(t, factor, quarter_turns * step.lo);
}

template <class F> __device__ F turn_by_slope(F quarter_turns, F slope) {
    F square = slope * slope;
    return turn_by(quarter_turns, slope, square * atan_poly(square));
}

template <class F> __device__ F atan(F x) {
    F a = fabs(x);
    bool steep = a > 1;
    return flip_sign(turn_by_slope(select(steep, F(1), F(0)), select(steep, -1 / a, a)), x);
}

template <class F> __device__ F atan2(F y, F x) {
    F rise = fabs(y), run = fabs(x);
    bool steep = rise > run;
    F slope = select(steep, -run, rise) / select(steep, rise, run);
    // Two zeros or two infinities have no quotient.
    slope = select(rise == run, select(run == 0, F(0), F(1)), slope);
    F quarter_turns = select(steep, F(1), select(signbit(x), F(2), F(0)));
    return flip_sign(turn_by_slope(quarter_turns, flip_sign(slope, x)), y);
}

// Near one, both use acos(a) = 2 asin(sqrt((1 - a) / 2)).
template <class F> __device__ F asin(F x) {
    F a = fabs(x);
    bool near_one = a > F(0.5);
    F square = select(near_one, mul_add(a, F(-0.5), F(0.5)), a * a);
    F t = select(near_one, -2 * sqrt(square), a);
    return flip_sign(turn_by(select(near_one, F(1), F(0)), t, square * asin_poly(square)), x);
}

template <class F> __device__ F acos(F x) {
    bool near_one = fabs(x) > F(0.5);
    F square = select(near_one, mul_add(fabs(x), F(-0.5), F(0.5)), x * x);
    F t = select(near_one, flip_sign(2 * sqrt(square), x), -x);
    return turn_by(select(near_one, 1 - copysign(F(1), x), F(1)), t, square * asin_poly(square));
}

}  // namespace __lib
