//! What the tests need of `float` and `double`.

use std::fmt::LowerExp;

use cuda2wasm_runtime::Element;

pub trait Float: Element + Into<f64> + LowerExp {
    /// Its name in C++.
    const NAME: &str;
    /// The smallest positive value, the smallest normal one and the largest finite one.
    const EXTREMES: [f64; 3];

    fn nearest(value: f64) -> Self;
    fn with_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    /// The number of steps to `expected`, which is how CUDA states its bounds. A wrong sign, even
    /// of a zero, or a wrong NaN is infinitely far.
    fn ulps_from(self, expected: Self) -> f64 {
        let (a, b): (f64, f64) = (self.into(), expected.into());
        if a.is_nan() && b.is_nan() {
            0.0
        } else if a.is_nan() || b.is_nan() || a.is_sign_negative() != b.is_sign_negative() {
            f64::INFINITY
        } else {
            self.bits().abs_diff(expected.bits()) as f64
        }
    }
}

macro_rules! floats {
    ($($rust:ident $name:literal),*) => {$(
        impl Float for $rust {
            const NAME: &str = $name;
            const EXTREMES: [f64; 3] =
                [$rust::from_bits(1) as f64, $rust::MIN_POSITIVE as f64, $rust::MAX as f64];

            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        }
    )*};
}

floats!(f32 "float", f64 "double");
