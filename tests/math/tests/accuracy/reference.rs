//! Expected values for the functions that `pxfm` and `std` do not cover.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, SQRT_2};

/// Within one unit in the last place: the second term makes up for rounding the argument.
pub fn normcdf(x: f64) -> f64 {
    let z = -x.clamp(-40.0, 40.0);
    let (high, constant_error) = (z * FRAC_1_SQRT_2, -4.833_646_656_726_457e-17);
    let low = z.mul_add(FRAC_1_SQRT_2, -high) + z * constant_error;
    0.5 * (pxfm::f_erfc(high) - low * FRAC_2_SQRT_PI * (-high * high).exp())
}

/// `pxfm` gives NaN for some results near either end of the range.
pub fn erfcx(x: f64) -> f64 {
    match x {
        -27.0..-26.0 => 2.0 * pxfm::f_exp(x * x) * (1.0 + x.mul_add(x, -(x * x))),
        1e300.. => 0.5 * FRAC_2_SQRT_PI / x,
        _ => pxfm::f_erfcx(x),
    }
}

/// Within two units in the last place.
pub fn normcdfinv(p: f64) -> f64 {
    0.0 - SQRT_2 * pxfm::f_erfcinv(2.0 * p)
}

/// The length of a vector and its reciprocal, each by one Newton step on exact squares.
pub fn lengths(sides: &[f64]) -> [f64; 2] {
    let largest = sides.iter().fold(0.0, |largest, side| side.abs().max(largest));
    if largest.is_infinite() {
        return [largest, 0.0];
    }
    let scale = 2f64.powi(-(largest.log2().clamp(-1000.0, 1000.0) as i32));
    let (mut high, mut low) = (0.0, 0.0);
    for side in sides.iter().map(|side| side * scale) {
        let (square, before) = (side * side, high);
        high += square;
        low += (square.max(before) - high) + square.min(before) + side.mul_add(side, -square);
    }
    if high == 0.0 {
        return [0.0, f64::INFINITY];
    }
    let (root, inverse) = (f64::sqrt(high), 1.0 / f64::sqrt(high));
    let tail = (root.mul_add(-root, high) + low) / (2.0 * root);
    let shortfall = inverse.mul_add(-root, 1.0) - inverse * tail;
    [(root + tail) / scale, inverse.mul_add(shortfall, inverse) * scale]
}

pub fn logb(x: f64) -> f64 {
    let rounded = x.abs().log2().round();
    rounded - f64::from(pxfm::f_exp2(rounded) > x.abs()) + 0.0
}

/// `x` minus the nearest multiple of `y`, with ties to an even multiple.
pub fn remainder(x: f64, y: f64) -> f64 {
    let (a, b) = (x.abs(), y.abs());
    let (rest, odd) = (a % b, a % (2.0 * b) >= b);
    let up = rest > b - rest || (rest == b - rest && odd);
    x.signum() * if up { rest - b } else { rest }
}

/// Bessel's integral, on which the trapezium rule is exact for `order + x` up to about 400.
pub fn jn(order: u32, x: f64) -> f64 {
    const POINTS: u32 = 256;
    let angles = (0..POINTS).map(|point| (f64::from(point) + 0.5) * PI / f64::from(POINTS));
    angles.map(|t| (f64::from(order) * t - x * t.sin()).cos()).sum::<f64>() / f64::from(POINTS)
}

/// A floating-point format of 16 or 8 bits.
pub struct Narrow {
    fraction_bits: i32,
    bias: i32,
    max_exponent: i32,
}

pub const HALF: Narrow = Narrow { fraction_bits: 10, bias: 15, max_exponent: 15 };
pub const BFLOAT16: Narrow = Narrow { fraction_bits: 7, bias: 127, max_exponent: 127 };
pub const E5M2: Narrow = Narrow { fraction_bits: 2, ..HALF };
pub const E4M3: Narrow = Narrow { fraction_bits: 3, bias: 7, max_exponent: 8 };

impl Narrow {
    pub fn nearest(&self, x: f64) -> f64 {
        let exponent = (logb(x) as i32).clamp(1 - self.bias, self.max_exponent);
        let place = 2f64.powi(exponent - self.fraction_bits);
        let rounded = (x / place).round_ties_even() * place;
        if rounded.abs() >= 2f64.powi(self.max_exponent + 1) { x * f64::INFINITY } else { rounded }
    }

    /// A function of two narrow numbers, whose result is exact or nearly so as an `f64`.
    pub fn apply(&self, x: f64, y: f64, function: fn(f64, f64) -> f64) -> f64 {
        self.nearest(function(self.nearest(x), self.nearest(y)))
    }
}
