//! C's `printf`, over a kernel's arguments and memory.

/// The most that a width or precision counts for. C asks for 4,095.
const MAX_FIELD: usize = 60_000;

/// Device memory: gives the byte at a device address, if there is one.
pub(crate) type Load<'a> = &'a dyn Fn(u64) -> Option<u8>;

/// The format or a `%s` string lies outside device memory.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("printf was given a bad pointer")]
pub(crate) struct BadPointer;

/// One call's text. A conversion that C lacks, or that has no argument left, prints as itself.
pub(crate) fn format(format: u64, arguments: &[u64], load: Load) -> Result<Vec<u8>, BadPointer> {
    let format = string(format, usize::MAX, load)?;
    let (mut rest, mut arguments) = (&format[..], arguments.iter().copied());
    let mut text = Vec::new();
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        text.extend_from_slice(&rest[..percent]);
        let start = &rest[percent..];
        rest = &start[1..];
        let spec = Spec::parse(&mut rest, &mut arguments);
        if spec.is_some_and(|spec| spec.conversion == b'%') {
            text.push(b'%');
        } else if let Some(spec) = spec
            && let Some(argument) = arguments.next()
        {
            spec.pad(spec.convert(argument, load)?, &mut text);
        } else {
            text.extend_from_slice(&start[..start.len() - rest.len()]);
        }
    }
    text.extend_from_slice(rest);
    Ok(text)
}

/// The bytes before the first zero, and at most `limit` of them.
fn string(address: u64, limit: usize, load: Load) -> Result<Vec<u8>, BadPointer> {
    let bytes = (address..=u64::MAX).take(limit).map(|address| load(address).ok_or(BadPointer));
    bytes.take_while(|byte| *byte != Ok(0)).collect()
}

/// One conversion, such as `%-8.3lld`.
#[derive(Clone, Copy, Default)]
struct Spec {
    left: bool,
    plus: bool,
    space: bool,
    alternate: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
    /// The width of an integer argument.
    bits: u32,
    conversion: u8,
}

/// A converted argument, before it is padded to its width.
struct Field {
    /// A sign or `0x`, which stands before any zeros.
    prefix: String,
    body: Vec<u8>,
    takes_zeros: bool,
}

impl Field {
    fn text(body: impl Into<Vec<u8>>) -> Self {
        Self { prefix: String::new(), body: body.into(), takes_zeros: false }
    }
}

impl Spec {
    /// Reads what follows a `%`.
    fn parse(rest: &mut &[u8], arguments: &mut impl Iterator<Item = u64>) -> Option<Self> {
        let flags = take_while(rest, |byte| b"-+ #0".contains(&byte));
        let [left, plus, space, alternate, zeros] = b"-+ #0".map(|flag| flags.contains(&flag));
        let width = count(rest, arguments)?;
        let precision = match rest.strip_prefix(b".") {
            Some(after) => {
                *rest = after;
                usize::try_from(count(rest, arguments)?).ok()
            }
            None => None,
        };
        let bits = match take_while(rest, |byte| b"hlLjzt".contains(&byte)) {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            _ => 64,
        };
        let conversion = *rest.split_off_first()?;
        let (left, width) = (left || width < 0, width.unsigned_abs());
        let spec = Self { left, plus, space, alternate, zeros, width, precision, bits, conversion };
        b"%diuoxXcspfFeEgGaA".contains(&conversion).then_some(spec)
    }

    fn convert(self, argument: u64, load: Load) -> Result<Field, BadPointer> {
        let mut field = match self.conversion {
            b'c' => Field::text([argument as u8]),
            b's' if argument == 0 => Field::text("(null)"),
            b's' => Field::text(string(argument, self.precision.unwrap_or(usize::MAX), load)?),
            b'p' if argument == 0 => Field::text("(nil)"),
            b'p' => Self { alternate: true, bits: 64, conversion: b'x', ..self }.integer(argument),
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => self.integer(argument),
            _ => self.float(f64::from_bits(argument)),
        };
        if self.conversion.is_ascii_uppercase() {
            field.prefix.make_ascii_uppercase();
            field.body.make_ascii_uppercase();
        }
        Ok(field)
    }

    fn sign(self, negative: bool) -> &'static str {
        match self {
            _ if negative => "-",
            Self { plus: true, .. } => "+",
            Self { space: true, .. } => " ",
            _ => "",
        }
    }

    fn integer(self, argument: u64) -> Field {
        let unused = 64 - self.bits;
        let (unsigned, signed) =
            (argument << unused >> unused, (argument << unused) as i64 >> unused);
        let (prefix, mut digits) = match self.conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            _ => (if self.alternate && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
        };
        digits = format!("{:0>1$}", digits.trim_start_matches('0'), self.precision.unwrap_or(1));
        if self.conversion == b'o' && self.alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        Field { prefix: prefix.into(), body: digits.into(), takes_zeros: self.precision.is_none() }
    }

    /// NaN has no sign here: a GPU makes positive ones where a CPU makes negative ones.
    fn float(self, value: f64) -> Field {
        let mut prefix = self.sign(value.is_sign_negative() && !value.is_nan()).to_owned();
        if !value.is_finite() {
            return Field { prefix, ..Field::text(if value.is_nan() { "nan" } else { "inf" }) };
        }
        let (value, precision) = (value.abs(), self.precision.unwrap_or(6));
        let (mut digits, exponent) = match self.conversion.to_ascii_lowercase() {
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'e' => scientific(value, precision),
            b'g' => general(value, precision.max(1), self.alternate),
            _ => {
                prefix += "0x";
                hexadecimal(value, self.precision)
            }
        };
        if self.alternate && !digits.contains('.') {
            digits.push('.');
        }
        Field { prefix, body: (digits + &exponent).into(), takes_zeros: true }
    }

    fn pad(self, Field { prefix, body, takes_zeros }: Field, text: &mut Vec<u8>) {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match self {
            Self { left: true, .. } => (0, 0, padding),
            Self { zeros: true, .. } if takes_zeros => (0, padding, 0),
            _ => (padding, 0, 0),
        };
        let [before, zeros, after] = [b" ".repeat(before), b"0".repeat(zeros), b" ".repeat(after)];
        for part in [before, prefix.into_bytes(), zeros, body, after] {
            text.extend_from_slice(&part);
        }
    }
}

fn take_while<'a>(rest: &mut &'a [u8], test: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|&&byte| test(byte)).count());
    taken
}

/// A width or precision: digits, or `*` for the next argument.
fn count(rest: &mut &[u8], arguments: &mut impl Iterator<Item = u64>) -> Option<isize> {
    let limit = MAX_FIELD as isize;
    if let Some(after) = rest.strip_prefix(b"*") {
        *rest = after;
        return Some((arguments.next()? as i32 as isize).clamp(-limit, limit));
    }
    let digits = take_while(rest, |byte| byte.is_ascii_digit()).iter();
    Some(digits.fold(0, |count, digit| limit.min(count * 10 + isize::from(digit - b'0'))))
}

/// The digits of `%e`, and the power of ten.
fn decimal(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("Rust writes an exponent");
    (digits.into(), exponent.parse().expect("an exponent is a small integer"))
}

fn scientific(value: f64, precision: usize) -> (String, String) {
    let (digits, exponent) = decimal(value, precision);
    (digits, format!("e{exponent:+03}"))
}

fn general(value: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let (_, exponent) = decimal(value, significant - 1);
    let (mut digits, exponent) = if (-4..significant as i32).contains(&exponent) {
        (format!("{value:.0$}", (significant as i32 - 1 - exponent) as usize), String::new())
    } else {
        scientific(value, significant - 1)
    };
    if !keep_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    (digits, exponent)
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const DIGITS: usize = 13;
    let (field, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { field.max(1) - 1023 };
    let mut significand = fraction | u64::from(field != 0) << 52;
    if let Some(precision @ ..DIGITS) = precision {
        let dropped = 4 * (DIGITS - precision);
        let to_even = (1 << (dropped - 1)) - 1 + (significand >> dropped & 1);
        significand = (significand + to_even) >> dropped << dropped;
    }
    let all = format!("{significand:014x}");
    let (whole, fraction) = (&all[..1], all[1..].trim_end_matches('0'));
    let fraction = format!("{fraction:0<0$}", precision.unwrap_or(0));
    let point = if fraction.is_empty() { "" } else { "." };
    (format!("{whole}{point}{fraction}"), format!("p{exponent:+}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Memory is a string at address 1, then the format.
    fn print(text: &str, arguments: &[u64]) -> Result<String, BadPointer> {
        let memory = format!("?word\0{text}\0");
        let load = |address: u64| memory.as_bytes().get(address as usize).copied();
        Ok(String::from_utf8(format(6, arguments, &load)?).unwrap())
    }

    /// The expected text is glibc's.
    #[test]
    fn conversions_match_c() {
        let int = |value: i32| u64::from(value as u32);
        let float = f64::to_bits;
        for (text, argument, expected) in [
            ("%d|%i|%u|%hhd|%hu", int(-2), "-2|-2|4294967294|-2|65534"),
            ("%5d|%-5d|%05d|%+d|% d|%.4d|%06.3d", 42, "   42|42   |00042|+42| 42|0042|   042"),
            ("%.0d|%#x|%#o|%#.0o|%d", 0, "|0|0|0|0"),
            ("%x|%#X|%#o|%#08x|%c|%3c", 75, "4b|0X4B|0113|0x00004b|K|  K"),
            ("%lld|%zu|%lx", 1 << 63, "-9223372036854775808|9223372036854775808|8000000000000000"),
            ("%s|%6s|%-6s|%.2s|%p", 1, "word|  word|word  |wo|0x1"),
            ("%s|%p", 0, "(null)|(nil)"),
            ("%f|%.0f|%#.0f|%08.2f|%lf", float(-2.5), "-2.500000|-2|-2.|-0002.50|-2.500000"),
            ("%e|%.0E|%g|%#g", float(1234567.0), "1.234567e+06|1E+06|1.23457e+06|1.23457e+06"),
            ("%g|%#g|%.0g|%G", float(0.0001), "0.0001|0.000100000|0.0001|0.0001"),
            ("%g|%.2g|%.3g", float(99.96), "99.96|1e+02|100"),
            ("%g|%e|%a|%f", float(-0.0), "-0|-0.000000e+00|-0x0p+0|-0.000000"),
            ("%a|%.0a|%.3A|%012a", float(3.0), "0x1.8p+1|0x2p+1|0X1.800P+1|0x00001.8p+1"),
            ("%a|%g", 1, "0x0.0000000000001p-1022|4.94066e-324"),
            ("%f|%05E|%+g", float(f64::INFINITY), "inf|  INF|+inf"),
            ("%*d|%.*d|100%%", 3, "  3|003|100%"),
            ("%*d|%.*d", int(-3), "-3 |-3"),
        ] {
            assert_eq!(print(text, &[argument; 8]).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn mistakes_are_harmless() {
        assert_eq!(print("%d %y %5d %", &[1]).unwrap(), "1 %y %5d %");
        assert_eq!(print("%99999999999d", &[1]).unwrap().len(), MAX_FIELD);
        assert_eq!(print("%.99999g", &[0.5f64.to_bits()]).unwrap(), "0.5");
        assert_eq!(print("%s", &[u64::MAX]), Err(BadPointer));
    }
}
