//! The arguments that a function is tried on.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;

use crate::float::Float;
use crate::functions::{Domain, Function};

/// Small numbers with exact results, and the edges of overflow and underflow.
const LANDMARKS: &[f64] = &[
    0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 8.0, 10.0, 24.0, 35.0, 88.7, 89.4, 103.5, 127.9,
    171.5, 709.7, 710.4, 745.0, 1023.9, 65504.0, 65520.0, 1e10, 1e22, 1e30,
];

/// Every pair of special values, and then `samples` random pairs.
pub fn arguments<F: Float>(function: &Function, samples: usize) -> Vec<[F; 2]> {
    let magnitudes = [LANDMARKS, &F::EXTREMES, &[f64::INFINITY, f64::NAN]].concat();
    let specials: Vec<_> = magnitudes.into_iter().flat_map(|x| [x, -x]).map(F::nearest).collect();
    let pairs = specials.iter().flat_map(|&x| specials.iter().map(move |&y| [x, y]));

    let mut rng = Rng::with_seed(1);
    let random = (0..samples).map(|_| random_pair(&mut rng, function));
    let covered = |&[x, _]: &[F; 2]| match function.domain {
        Domain::Only | Domain::Zeros => function.range.contains(&x.into()),
        Domain::Except(low, high) => !(low..high).contains(&x.into()),
        Domain::All | Domain::Periodic | Domain::Power => true,
    };
    pairs.chain(random).filter(covered).collect()
}

fn random_pair<F: Float>(rng: &mut Rng, function: &Function) -> [F; 2] {
    let signed = |rng: &mut Rng| 2.0 * rng.f64() - 1.0;
    let (low, high) = (function.range.start(), function.range.end());
    let [x, y] = [(); 2].map(|()| low + (high - low) * rng.f64());
    let pair = match (rng.u8(..4), function.domain) {
        (0, _) => [(); 2].map(|()| any_number::<F>(rng)),
        (1, _) => [(); 2].map(|()| signed(rng) * 2f64.powi(rng.i32(-12..12))),
        // Next to a multiple of a right angle, reducing the argument cancels most of its bits.
        (2, Domain::Periodic) => [2f64.powf(24.0 * rng.f64()).round() * FRAC_PI_2, y],
        // A result near either end of the range magnifies the logarithm's error most.
        (2, Domain::Power) => [x, signed(rng) * F::EXTREMES[2].log2() / x.log2()],
        (2, Domain::Zeros) => [toward_zero(function, x, y, rng.u32(..56)), y],
        _ => [x, y],
    };
    pair.map(F::nearest)
}

/// Closes in on a zero between `a` and `b`, if the function's sign differs there.
fn toward_zero(function: &Function, mut a: f64, mut b: f64, halvings: u32) -> f64 {
    let is_negative = |x: f64| (function.reference)(x, 0.0) < 0.0;
    let at_a = is_negative(a);
    for _ in 0..if at_a == is_negative(b) { 0 } else { halvings } {
        let middle = a.midpoint(b);
        *(if is_negative(middle) == at_a { &mut a } else { &mut b }) = middle;
    }
    a
}

/// Any bit pattern but a signalling NaN, for which C leaves results open.
fn any_number<F: Float>(rng: &mut Rng) -> f64 {
    let x: f64 = F::with_bits(rng.u64(..)).into();
    if x.is_nan() { f64::NAN } else { x }
}
