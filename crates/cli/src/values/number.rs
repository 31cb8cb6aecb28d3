//! Numbers between text and bytes. Every slice here has its scalar's size.

use anyhow::{Context, Result, ensure};
use cuda2wasm_format::Scalar;
use half::f16;

/// Stores the number that `text` spells, which must be in the type's range.
pub(super) fn parse(scalar: Scalar, text: &str, bytes: &mut [u8]) -> Result<()> {
    let text = text.trim();
    if scalar.is_float() {
        let value = float(scalar, text).with_context(|| format!("`{text}` is not a number"))?;
        store_float(scalar, value, bytes);
        let overflows =
            load_float(scalar, bytes).is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        ensure!(!overflows, "{text} is too large for `{scalar}`");
        return Ok(());
    }
    let value = integer(text).with_context(|| format!("`{text}` is not a whole number"))?;
    let bits = 8 * scalar.size();
    let (least, most) = match scalar {
        Scalar::Bool => (0, 1),
        _ if scalar.is_signed() => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
        _ => (0, (1 << bits) - 1),
    };
    ensure!(
        (least..=most).contains(&value),
        "{text} is out of range: `{scalar}` holds {least} to {most}"
    );
    store_integer(scalar, value as u64, bytes);
    Ok(())
}

fn float(scalar: Scalar, text: &str) -> Option<f64> {
    // Going through a double would round twice.
    let parse = |text: &str| match scalar {
        Scalar::F32 => text.parse::<f32>().ok().map(f64::from),
        _ => text.parse().ok(),
    };
    (parse(text).or_else(|| parse(text.strip_suffix('f')?))).or_else(|| Some(integer(text)? as f64))
}

fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude: u128 = match digits.to_ascii_lowercase().as_str() {
        "true" => 1,
        "false" => 0,
        digits => match digits.strip_prefix("0x") {
            Some(hex) => u128::from_str_radix(hex, 16).ok()?,
            None => digits.parse().ok().or_else(|| whole(digits.parse().ok()?))?,
        },
    };
    Some(sign * i128::try_from(magnitude).ok()?)
}

/// Takes `1e6` and `3.0` for integers, as far as a double is exact.
fn whole(value: f64) -> Option<u128> {
    let exact = 0.0..(1u64 << f64::MANTISSA_DIGITS) as f64;
    (value.fract() == 0.0 && exact.contains(&value)).then_some(value as u128)
}

/// Converts as C++ does, so that narrow integers wrap.
pub(super) fn store_integer(scalar: Scalar, value: u64, bytes: &mut [u8]) {
    match scalar {
        Scalar::Bool => bytes[0] = (value != 0).into(),
        _ if scalar.is_float() => store_float(scalar, value as f64, bytes),
        _ => bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]),
    }
}

pub(super) fn store_float(scalar: Scalar, value: f64, bytes: &mut [u8]) {
    match scalar {
        Scalar::F16 => bytes.copy_from_slice(&f16::from_f64(value).to_le_bytes()),
        Scalar::F32 => bytes.copy_from_slice(&(value as f32).to_le_bytes()),
        _ => bytes.copy_from_slice(&value.to_le_bytes()),
    }
}

/// The bits, zero-extended.
pub(super) fn load_bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn load_float(scalar: Scalar, bytes: &[u8]) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(load_bits(bytes) as u16).into(),
        Scalar::F32 => f32::from_bits(load_bits(bytes) as u32).into(),
        _ => f64::from_bits(load_bits(bytes)),
    }
}

/// The nearest double.
pub(crate) fn approximate(scalar: Scalar, bytes: &[u8]) -> f64 {
    match scalar {
        _ if scalar.is_float() => load_float(scalar, bytes),
        _ if scalar.is_signed() => load_signed(bytes) as f64,
        _ => load_bits(bytes) as f64,
    }
}

fn load_signed(bytes: &[u8]) -> i64 {
    let unused = 64 - 8 * bytes.len();
    (load_bits(bytes) << unused) as i64 >> unused
}

/// The shortest text that parses back to the same number.
pub(crate) fn show(scalar: Scalar, bytes: &[u8]) -> String {
    let bits = load_bits(bytes);
    let float = |text: String| text.trim_end_matches(".0").to_lowercase();
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 | Scalar::F32 => float(format!("{:?}", load_float(scalar, bytes) as f32)),
        Scalar::F64 => float(format!("{:?}", load_float(scalar, bytes))),
        _ if scalar.is_signed() => load_signed(bytes).to_string(),
        _ => bits.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(scalar: Scalar, text: &str) -> Option<String> {
        let mut bytes = vec![0; scalar.size() as usize];
        parse(scalar, text, &mut bytes).ok().map(|()| show(scalar, &bytes))
    }

    #[test]
    fn numbers_are_read_exactly() {
        for (scalar, text, shown) in [
            (Scalar::U64, "18446744073709551615", "18446744073709551615"),
            (Scalar::I64, "-9223372036854775807", "-9223372036854775807"),
            (Scalar::I8, "-0x80", "-128"),
            (Scalar::I32, "1e6", "1000000"),
            (Scalar::Bool, "True", "true"),
            (Scalar::F32, "0.5f", "0.5"),
            (Scalar::F32, "-inf", "-inf"),
            (Scalar::F32, "1.00000005960464478", "1.0000001"),
            (Scalar::F64, "NaN", "nan"),
            (Scalar::F16, "2049", "2048"),
        ] {
            assert_eq!(round_trip(scalar, text).as_deref(), Some(shown), "{text}");
        }
    }

    #[test]
    fn nothing_is_silently_cut_to_fit() {
        for (scalar, text) in [
            (Scalar::I32, "2147483648"),
            (Scalar::I32, "1.5"),
            (Scalar::I32, "--1"),
            (Scalar::I32, ""),
            (Scalar::U32, "-1"),
            (Scalar::I64, "9007199254740993.0"),
            (Scalar::Bool, "2"),
            (Scalar::F32, "1e39"),
            (Scalar::F32, "1,5"),
            (Scalar::F16, "70000"),
        ] {
            assert_eq!(round_trip(scalar, text), None, "{text}");
        }
    }
}
