//! `zeros:N`, `range:N` and `random:N`.

use anyhow::{Context, Result};
use cuda2wasm_format::{DataType, Scalar};
use cuda2wasm_runtime::Device;
use strum::{EnumString, VariantNames};

use super::array::{Array, header_for, uniform};
use super::number;

/// Random integers lie below this, so that they fit every type and make safe small indices.
const RANDOM_INTEGERS: u64 = 100;

/// A way to fill an array.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Pattern {
    Zeros,
    Range,
    Random,
}

impl Pattern {
    /// Makes `count` elements. Random values depend only on `name`, so that a run can be repeated.
    pub fn generate(
        self,
        device: &Device,
        count: &str,
        element: &DataType,
        name: &str,
    ) -> Result<Array> {
        let count = (count.parse().ok()).with_context(|| {
            format!("expected a number of elements after the colon, and not `{count}`")
        })?;
        let mut array = Array::new(device, header_for(element, &[count]), element)?;
        let seed =
            name.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
        let (mut random, mut index) = (fastrand::Rng::with_seed(seed), 0);
        let mut next = |scalar: Scalar, bytes: &mut [u8]| {
            match (self, scalar) {
                (Self::Random, Scalar::Bool) => {
                    number::store_integer(scalar, random.u64(..2), bytes)
                }
                (Self::Random, Scalar::F16 | Scalar::F32 | Scalar::F64) => {
                    number::store_float(scalar, fraction(scalar, &mut random), bytes);
                }
                (Self::Random, _) => {
                    number::store_integer(scalar, random.u64(..RANDOM_INTEGERS), bytes)
                }
                _ => number::store_integer(scalar, index, bytes),
            }
            index += 1;
        };
        array.buffer.write(|bytes| {
            bytes.fill(0);
            if self != Self::Zeros {
                for_each_number(element, bytes, &mut next);
            }
        })?;
        Ok(array)
    }
}

/// A number from 0 up to 1, with few enough bits that rounding to `scalar` cannot make it 1.
fn fraction(scalar: Scalar, random: &mut fastrand::Rng) -> f64 {
    let bits = match scalar {
        Scalar::F16 => half::f16::MANTISSA_DIGITS,
        Scalar::F32 => f32::MANTISSA_DIGITS,
        _ => f64::MANTISSA_DIGITS,
    };
    (random.u64(..) >> (64 - bits)) as f64 / (1u64 << bits) as f64
}

/// Visits the numbers in an array of `ty`, in order, passing over pointers, padding, and a union's
/// later members.
fn for_each_number(ty: &DataType, bytes: &mut [u8], visit: &mut impl FnMut(Scalar, &mut [u8])) {
    match (ty, uniform(ty)) {
        (_, Some(scalar)) => {
            bytes.chunks_exact_mut(scalar.size() as usize).for_each(|number| visit(scalar, number));
        }
        (DataType::Array { element, .. }, _) => for_each_number(element, bytes, visit),
        (DataType::Struct(layout), _) => {
            for value in bytes.chunks_exact_mut(layout.size.max(1) as usize) {
                let mut end = 0;
                for field in &layout.fields {
                    let start = field.offset as usize;
                    if start >= end {
                        end = start + field.ty.size() as usize;
                        for_each_number(&field.ty, &mut value[start..end], visit);
                    }
                }
            }
        }
        _ => {}
    }
}
