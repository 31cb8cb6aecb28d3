//! The values of number, character and string literals.

/// The type of an integer literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum IntKind {
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
}

/// The type of a floating-point literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum FloatKind {
    Float,
    Double,
    LongDouble,
}

/// A number, with the type that C++ gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer.
    Int(u64, IntKind),
    /// A float, already rounded once to its type.
    Float(f64, FloatKind),
}

/// The type of a character, from a literal's prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// `char`, with no prefix or `u8`.
    Narrow,
    /// `char16_t`, with `u`.
    Utf16,
    /// `char32_t`, with `U`.
    Utf32,
    /// `wchar_t`, with `L`.
    Wide,
}

/// A character literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Character {
    /// Its value in its type, so `'\xff'` is -1.
    pub value: i64,
    /// Its type, or `None` for the `int` of a literal such as `'ab'`.
    pub encoding: Option<Encoding>,
}

/// One or more adjacent string literals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// Its code units in little-endian order, without the final zero.
    pub bytes: Vec<u8>,
    /// The type of its elements.
    pub encoding: Encoding,
}

/// Why a literal has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum LiteralError {
    #[error("`{0}` is not a valid number")]
    Malformed(String),
    #[error("`{0}` does not fit in 64 bits")]
    TooLarge(String),
    #[error("the user-defined literal `{0}` is not supported yet")]
    UserDefined(String),
    #[error("`\\{0}` is not a valid escape sequence")]
    Escape(String),
    #[error("{0} does not hold exactly one character")]
    Length(String),
    #[error("strings with different prefixes cannot be joined")]
    MixedEncodings,
}

impl IntKind {
    /// Whether it has no sign.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::UnsignedInt | Self::UnsignedLong | Self::UnsignedLongLong)
    }

    fn max(self) -> u64 {
        let bits = if matches!(self, Self::Int | Self::UnsignedInt) { 32 } else { 64 };
        u64::MAX >> (64 - bits + u32::from(!self.is_unsigned()))
    }
}

impl Encoding {
    /// Bytes in a code unit.
    pub fn size(self) -> usize {
        match self {
            Self::Narrow => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }

    fn encode(self, c: char, units: &mut Vec<u32>) {
        match self {
            Self::Narrow => units.extend(c.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            Self::Utf16 => units.extend(c.encode_utf16(&mut [0; 2]).iter().map(|&u| u32::from(u))),
            Self::Utf32 | Self::Wide => units.push(c.into()),
        }
    }
}

/// Decodes the spelling of a [`Number`](super::TokenKind::Number) token.
pub fn number(spelling: &str) -> Result<Number, LiteralError> {
    if spelling.contains('_') {
        return Err(LiteralError::UserDefined(spelling.into()));
    }
    let text = spelling.replace('\'', "").to_ascii_lowercase();
    let malformed = || LiteralError::Malformed(spelling.into());
    let hex = text.strip_prefix("0x");
    if text.contains(['.', if hex.is_some() { 'p' } else { 'e' }]) {
        return float(hex.unwrap_or(&text), hex.is_some()).ok_or_else(malformed);
    }
    let (radix, rest) = match (hex, text.strip_prefix("0b")) {
        (Some(rest), _) => (16, rest),
        (_, Some(rest)) => (2, rest),
        _ => (if text.starts_with('0') { 8 } else { 10 }, &*text),
    };
    let (digits, suffix) = rest.split_at(rest.find(['u', 'l', 'z']).unwrap_or(rest.len()));
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => LiteralError::TooLarge(spelling.into()),
        _ => malformed(),
    })?;
    let kind = integer_kind(value, suffix, radix == 10).ok_or_else(malformed)?;
    Ok(Number::Int(value, kind))
}

/// The first type that the suffix allows and that holds `value`.
fn integer_kind(value: u64, suffix: &str, decimal: bool) -> Option<IntKind> {
    use IntKind::*;
    let length = suffix.strip_prefix('u').or(suffix.strip_suffix('u'));
    let kinds: &[IntKind] = match length.unwrap_or(suffix) {
        "" => &[Int, UnsignedInt, Long, UnsignedLong],
        "l" | "z" => &[Long, UnsignedLong],
        "ll" => &[LongLong, UnsignedLongLong],
        _ => return None,
    };
    let allowed = |kind: &&IntKind| match length {
        Some(_) => kind.is_unsigned(),
        None => !(decimal && kind.is_unsigned()),
    };
    // As in nvcc, a decimal too large for any signed type is unsigned.
    kinds.iter().filter(allowed).find(|kind| value <= kind.max()).or(kinds.last()).copied()
}

fn float(text: &str, hex: bool) -> Option<Number> {
    let (digits, kind) = match (text.strip_suffix('f'), text.strip_suffix('l')) {
        (Some(digits), _) => (digits, FloatKind::Float),
        (_, Some(digits)) => (digits, FloatKind::LongDouble),
        _ => (text, FloatKind::Double),
    };
    let value = match (hex, kind == FloatKind::Float) {
        (false, true) => digits.parse::<f32>().ok()?.into(),
        (false, false) => digits.parse().ok()?,
        (true, true) => (hex_float(digits, f32::MANTISSA_DIGITS, f32::MIN_EXP)? as f32).into(),
        (true, false) => hex_float(digits, f64::MANTISSA_DIGITS, f64::MIN_EXP)?,
    };
    Some(Number::Float(value, kind))
}

/// Rounds `1.8p3` and the like to a format of `precision` bits.
fn hex_float(text: &str, precision: u32, min_exponent: i32) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    whole.chars().chain(fraction.chars()).next()?;
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let length = i64::from(128 - mantissa.leading_zeros());
    let last_bit = (exponent + length).max(min_exponent.into()) - i64::from(precision);
    if last_bit > exponent {
        let dropped = (last_bit - exponent).min(120);
        let ties_to_even = (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1);
        (mantissa, exponent) = ((mantissa + ties_to_even) >> dropped, last_bit);
    }
    // Two steps, since the whole power of two may not be a normal `f64`.
    let power = |exponent: i64| f64::from_bits(((exponent.min(1023) + 1023) as u64) << 52);
    Some(mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// Decodes the spelling of a [`Char`](super::TokenKind::Char) token.
pub fn character(spelling: &str) -> Result<Character, LiteralError> {
    let quoted = Quoted::split(spelling);
    let encoding = quoted.encoding;
    let mut units = Vec::new();
    quoted.decode(encoding, &mut units)?;
    let (value, encoding) = match (encoding, &*units) {
        (Encoding::Narrow, &[unit]) => ((unit as i8).into(), Some(encoding)),
        (Encoding::Wide, &[unit]) => ((unit as i32).into(), Some(encoding)),
        (_, &[unit]) => (unit.into(), Some(encoding)),
        (Encoding::Narrow, [_, ..]) => {
            ((units.iter().fold(0, |value, unit| value << 8 | unit) as i32).into(), None)
        }
        _ => return Err(LiteralError::Length(spelling.into())),
    };
    Ok(Character { value, encoding })
}

/// Decodes and joins the spellings of adjacent [`Str`](super::TokenKind::Str) tokens.
pub fn string<'a>(spellings: impl IntoIterator<Item = &'a str>) -> Result<Text, LiteralError> {
    let pieces: Vec<_> = spellings.into_iter().map(Quoted::split).collect();
    let mut prefixed = pieces.iter().map(|piece| piece.encoding).filter(|&e| e != Encoding::Narrow);
    let encoding = prefixed.next().unwrap_or(Encoding::Narrow);
    if prefixed.any(|other| other != encoding) {
        return Err(LiteralError::MixedEncodings);
    }
    let mut units = Vec::new();
    pieces.iter().try_for_each(|piece| piece.decode(encoding, &mut units))?;
    let bytes = units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(encoding.size()));
    Ok(Text { bytes: bytes.collect(), encoding })
}

/// A character or string literal without its prefix and quotes.
struct Quoted<'a> {
    encoding: Encoding,
    raw: bool,
    body: &'a str,
}

impl<'a> Quoted<'a> {
    fn split(spelling: &'a str) -> Self {
        let (prefix, rest) = spelling.split_once(['"', '\'']).expect("the lexer found a quote");
        let encoding = match prefix.trim_end_matches('R') {
            "u" => Encoding::Utf16,
            "U" => Encoding::Utf32,
            "L" => Encoding::Wide,
            _ => Encoding::Narrow,
        };
        let raw = prefix.ends_with('R');
        let delimiter = rest.find('(').filter(|_| raw).map_or(0, |length| length + 1);
        Self { encoding, raw, body: &rest[delimiter..rest.len() - 1 - delimiter] }
    }

    fn decode(&self, encoding: Encoding, units: &mut Vec<u32>) -> Result<(), LiteralError> {
        let mut rest = self.body;
        while let Some(c) = rest.chars().next() {
            rest = &rest[c.len_utf8()..];
            if c == '\\' && !self.raw {
                rest = escape(rest, encoding, units)?;
            } else {
                encoding.encode(c, units);
            }
        }
        Ok(())
    }
}

/// Decodes what follows a backslash, and gives the text after it.
fn escape<'a>(
    text: &'a str,
    encoding: Encoding,
    units: &mut Vec<u32>,
) -> Result<&'a str, LiteralError> {
    let first = text.chars().next().expect("a backslash cannot end a literal");
    let (start, radix, most) = match first {
        '0'..='7' => (0, 8, 3),
        'x' => (1, 16, usize::MAX),
        'u' => (1, 16, 4),
        'U' => (1, 16, 8),
        _ => {
            let control = "abefnrtv".find(first).map(|i| b"\x07\x08\x1b\x0c\n\r\t\x0b"[i].into());
            encoding.encode(control.unwrap_or(first), units);
            return Ok(&text[first.len_utf8()..]);
        }
    };
    let count = text[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let (sequence, rest) = text.split_at(start + count);
    let invalid = || LiteralError::Escape(sequence.into());
    let value = u32::from_str_radix(&sequence[start..], radix).map_err(|_| invalid())?;
    if matches!(first, 'u' | 'U') {
        let c = char::from_u32(value).filter(|_| count == most).ok_or_else(invalid)?;
        encoding.encode(c, units);
    } else {
        units.push(value & u32::MAX >> (32 - 8 * encoding.size()));
    }
    Ok(rest)
}

/// What stands between the quotes of a string literal whose value is `text`.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

/// The value of one [`Str`](super::TokenKind::Str) token without a prefix, as text.
pub(super) fn unquoted(spelling: &str) -> Result<String, LiteralError> {
    let mut units = Vec::new();
    Quoted::split(spelling).decode(Encoding::Narrow, &mut units)?;
    let bytes: Vec<u8> = units.into_iter().map(|unit| unit as u8).collect();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
