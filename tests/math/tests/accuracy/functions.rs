//! The functions, with the bounds from the CUDA C++ Programming Guide's "Mathematical Functions".

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use pxfm::*;

use crate::reference::{
    BFLOAT16, E4M3, E5M2, HALF, erfcx, jn, lengths, logb, normcdf, normcdfinv, remainder,
};

#[derive(Clone, Copy)]
pub enum Bound {
    /// Steps from the correctly rounded result.
    Ulps(u32),
    /// A distance from the exact result, as a power of two.
    Absolute(f64),
}

impl Bound {
    pub fn limit(self) -> f64 {
        match self {
            Self::Ulps(count) => count.into(),
            Self::Absolute(exponent) => exponent.exp2(),
        }
    }
}

/// Where a bound holds, and what is hard there.
#[derive(Clone, Copy)]
pub enum Domain {
    All,
    Periodic,
    Power,
    /// Just the function's range.
    Only,
    /// Just the function's range, in which it crosses zero.
    Zeros,
    /// Everywhere but between these.
    Except(f64, f64),
}

pub struct Function {
    /// CUDA, of `x` and `y`.
    pub expression: &'static str,
    pub float: Option<Bound>,
    pub double: Option<Bound>,
    /// Where most random arguments come from.
    pub range: RangeInclusive<f64>,
    pub domain: Domain,
    pub reference: Reference,
}

type Reference = fn(f64, f64) -> f64;

/// A function with bounds for `float` and `double`.
const fn ulps(
    expression: &'static str,
    [float, double]: [u32; 2],
    range: RangeInclusive<f64>,
    reference: Reference,
) -> Function {
    let (float, double) = (Some(Bound::Ulps(float)), Some(Bound::Ulps(double)));
    Function { expression, float, double, range, domain: Domain::All, reference }
}

const fn exact(expression: &'static str, reference: Reference) -> Function {
    ulps(expression, [0, 0], -9.0..=9.0, reference)
}

const fn fast(expression: &'static str, exponent: f64, reference: Reference) -> Function {
    let float = Some(Bound::Absolute(exponent));
    Function { expression, float, double: None, range: -PI..=PI, domain: Domain::Only, reference }
}

/// A Bessel function has a bound in steps below 8.
const fn near(expression: &'static str, reference: Reference) -> Function {
    ulps(expression, [9, 7], -7.999..=7.999, reference).on(Domain::Zeros)
}

/// From there on, its bounds are the distances 2.2e-6 and 5e-12.
const fn far(expression: &'static str, reference: Reference) -> Function {
    let (float, double) = (Some(Bound::Absolute(-18.8)), Some(Bound::Absolute(-37.55)));
    let domain = Domain::Except(f64::NEG_INFINITY, 8.0);
    Function { expression, float, double, range: 8.0..=60.0, domain, reference }
}

impl Function {
    const fn on(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }
}

pub const FUNCTIONS: &[Function] = &[
    ulps("exp(x)", [2, 1], -105.0..=90.0, |x, _| f_exp(x)),
    ulps("exp2(x)", [2, 1], -150.0..=130.0, |x, _| f_exp2(x)),
    ulps("exp10(x)", [2, 1], -46.0..=39.0, |x, _| f_exp10(x)),
    ulps("expm1(x)", [1, 1], -2.0..=2.0, |x, _| f_expm1(x)),
    ulps("log(x)", [1, 1], 0.0..=9.0, |x, _| f_log(x)),
    ulps("log2(x)", [1, 1], 0.4..=2.2, |x, _| f_log2(x)),
    ulps("log10(x)", [2, 1], 0.0..=4.0, |x, _| f_log10(x)),
    ulps("log1p(x)", [1, 1], -1.0..=2.0, |x, _| f_log1p(x)),
    ulps("pow(x, y)", [4, 2], 0.0..=2.0, f_pow).on(Domain::Power),
    ulps("pow(x, rint(y))", [4, 2], -9.0..=9.0, |x, y| f_pow(x, y.round_ties_even())),
    ulps("rsqrt(x)", [2, 1], 0.0..=9.0, |x, _| f_rsqrt(x)),
    ulps("cbrt(x)", [1, 1], -9.0..=9.0, |x, _| f_cbrt(x)),
    ulps("rcbrt(x)", [1, 1], -9.0..=9.0, |x, _| f_rcbrt(x)),
    ulps("hypot(x, y)", [3, 2], -2.0..=2.0, |x, y| lengths(&[x, y])[0]),
    ulps("rhypot(x, y)", [2, 1], -2.0..=2.0, |x, y| lengths(&[x, y])[1]),
    ulps("norm3d(x, y, x)", [3, 2], -2.0..=2.0, |x, y| lengths(&[x, y, x])[0]),
    ulps("rnorm3d(x, y, x)", [2, 1], -2.0..=2.0, |x, y| lengths(&[x, y, x])[1]),
    ulps("norm4d(x, y, x, y)", [3, 2], -2.0..=2.0, |x, y| lengths(&[x, y, x, y])[0]),
    ulps("rnorm4d(x, y, x, y)", [2, 1], -2.0..=2.0, |x, y| lengths(&[x, y, x, y])[1]),
    ulps("sin(x)", [2, 2], -7000.0..=7000.0, |x, _| f_sin(x)).on(Domain::Periodic),
    ulps("cos(x)", [2, 2], -7000.0..=7000.0, |x, _| f_cos(x)).on(Domain::Periodic),
    ulps("tan(x)", [4, 2], -7000.0..=7000.0, |x, _| f_tan(x)).on(Domain::Periodic),
    ulps("sinpi(x)", [1, 2], -4.0..=4.0, |x, _| f_sinpi(x)),
    ulps("cospi(x)", [1, 2], -4.0..=4.0, |x, _| f_cospi(x)),
    ulps("asin(x)", [2, 2], -1.0..=1.0, |x, _| f_asin(x)),
    ulps("acos(x)", [2, 2], -1.0..=1.0, |x, _| f_acos(x)),
    ulps("atan(x)", [2, 2], -3.0..=3.0, |x, _| f_atan(x)),
    ulps("atan2(x, y)", [3, 2], -2.0..=2.0, f_atan2),
    ulps("sinh(x)", [3, 2], -3.0..=3.0, |x, _| f_sinh(x)),
    ulps("cosh(x)", [2, 1], -9.0..=9.0, |x, _| f_cosh(x)),
    ulps("tanh(x)", [2, 1], -4.0..=4.0, |x, _| f_tanh(x)),
    ulps("asinh(x)", [3, 3], -2.0..=2.0, |x, _| f_asinh(x)),
    ulps("acosh(x)", [4, 3], 1.0..=2.0, |x, _| f_acosh(x)),
    ulps("atanh(x)", [3, 2], -1.0..=1.0, |x, _| f_atanh(x)),
    ulps("erf(x)", [2, 2], -6.0..=6.0, |x, _| f_erf(x)),
    ulps("erfc(x)", [4, 5], -2.0..=11.0, |x, _| f_erfc(x)),
    ulps("erfcx(x)", [4, 4], -10.0..=20.0, |x, _| erfcx(x)),
    ulps("erfinv(x)", [2, 5], -1.0..=1.0, |x, _| f_erfinv(x)),
    ulps("erfcinv(x)", [4, 6], 0.0..=2.0, |x, _| f_erfcinv(x)),
    ulps("normcdf(x)", [5, 5], -15.0..=5.0, |x, _| normcdf(x)),
    ulps("normcdfinv(x)", [5, 8], 0.0..=1.0, |x, _| normcdfinv(x)),
    ulps("tgamma(x)", [5, 10], -40.0..=40.0, |x, _| f_tgamma(x)),
    ulps("lgamma(x)", [6, 4], -2.0..=12.0, |x, _| f_lgamma(x))
        .on(Domain::Except(-23.0001, -2.2637)),
    near("j0(x)", |x, _| f_j0(x)),
    near("j1(x)", |x, _| f_j1(x)),
    near("y0(x)", |x, _| f_y0(x)),
    near("y1(x)", |x, _| f_y1(x)),
    far("j0(x)", |x, _| f_j0(x)),
    far("j1(x)", |x, _| f_j1(x)),
    far("y0(x)", |x, _| f_y0(x)),
    far("y1(x)", |x, _| f_y1(x)),
    Function { range: 0.0..=200.0, domain: Domain::Only, ..far("jn(128, x)", |x, _| jn(128, x)) },
    ulps("cyl_bessel_i0(x)", [6, 6], -40.0..=40.0, |x, _| f_i0(x)),
    ulps("cyl_bessel_i1(x)", [6, 6], -40.0..=40.0, |x, _| f_i1(x)),
    exact("__nv_fp8_e4m3(x)", |x, _| E4M3.nearest(x.clamp(-448.0, 448.0))),
    exact("__nv_fp8_e5m2(x)", |x, _| E5M2.nearest(x.clamp(-57344.0, 57344.0))),
    exact("sqrt(x)", |x, _| x.sqrt()),
    exact("round(x)", |x, _| x.round()),
    exact("rint(x)", |x, _| x.round_ties_even()),
    exact("logb(x)", |x, _| logb(x)),
    exact("fmod(x, y)", |x, y| x % y),
    exact("remainder(x, y)", remainder),
    exact("fdim(x, y)", |x, y| if x <= y { 0.0 } else { x - y }),
    exact("half(x)", |x, _| HALF.nearest(x)),
    exact("half(x) + half(y)", |x, y| HALF.apply(x, y, |a, b| a + b)),
    exact("half(x) / half(y)", |x, y| HALF.apply(x, y, |a, b| a / b)),
    exact("__hfma(half(x), half(y), half(x))", |x, y| HALF.apply(x, y, |a, b| a * b + a)),
    exact("nv_bfloat16(x)", |x, _| BFLOAT16.nearest(x)),
    exact("nv_bfloat16(x) * nv_bfloat16(y)", |x, y| BFLOAT16.apply(x, y, |a, b| a * b)),
    fast("__sinf(x)", -21.41, |x, _| f_sin(x)),
    fast("__cosf(x)", -21.19, |x, _| f_cos(x)),
];
