//! A buffer's elements as numbers.

use std::fmt;

use anyhow::{Context, Result, bail};
use bytemuck::pod_read_unaligned as read;
use cuda2wasm_format::Scalar;
use half::f16;

/// Holds a value of any [`Scalar`] exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    pub fn load(scalar: Scalar, bytes: &[u8]) -> Self {
        match scalar {
            Scalar::F16 => Self::Float(f16::from_bits(read(bytes)).into()),
            Scalar::F32 => Self::Float(read::<f32>(bytes).into()),
            Scalar::F64 => Self::Float(read(bytes)),
            _ => {
                let negative = scalar.is_signed() && bytes.last() >= Some(&0x80);
                let append = |high: i128, &byte: &u8| high << 8 | i128::from(byte);
                Self::Integer(bytes.iter().rev().fold(-i128::from(negative), append))
            }
        }
    }

    /// Reads text as a value of `scalar`, so that `0.1` is the `float` or `double` nearest to it.
    pub fn parse(scalar: Scalar, text: &str) -> Result<Self> {
        let float = match scalar {
            Scalar::F16 => text.parse().map(|value| f16::from_f64(value).into()),
            Scalar::F32 => text.parse::<f32>().map(f64::from),
            Scalar::F64 => text.parse(),
            _ => return integer(text).map(Self::Integer),
        };
        float.map(Self::Float).with_context(|| format!("`{text}` is not a number"))
    }

    /// Whether it is `expected`, or is a float within `tolerance` of it.
    pub fn matches(self, expected: Self, tolerance: f64) -> bool {
        match (self, expected) {
            (Self::Float(_), Self::Integer(whole)) => {
                self.matches(Self::Float(whole as f64), tolerance)
            }
            (Self::Float(value), Self::Float(expected)) if expected.is_finite() => {
                (value - expected).abs() <= tolerance * expected.abs().max(1.0)
            }
            (Self::Float(value), Self::Float(expected)) if expected.is_nan() => value.is_nan(),
            _ => self == expected,
        }
    }

    pub fn whole(self) -> Result<i128> {
        match self {
            Self::Integer(value) => Ok(value),
            Self::Float(value) if value.fract() == 0.0 => Ok(value as i128),
            Self::Float(value) => bail!("{value} is not a whole number"),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// Reads a decimal or hexadecimal integer.
pub(super) fn integer(text: &str) -> Result<i128> {
    (text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16)))
        .with_context(|| format!("`{text}` is not an integer"))
}
