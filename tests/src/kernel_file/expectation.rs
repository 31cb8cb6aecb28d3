//! What an `expect:` directive says about one buffer.

use std::ops::Range;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use cuda2wasm_format::Scalar;

use super::formula::Formula;
use super::number::Number;

/// How many wrong elements a failure lists.
const SHOWN: usize = 6;

pub(super) struct Expectation {
    /// The buffer or variable.
    pub name: String,
    claim: Claim,
}

enum Claim {
    /// The elements of a slice or of the whole buffer. They stay text until their type is known.
    List(Option<Range<usize>>, Vec<String>),
    Formula(Formula),
    Checksum(u32),
}

impl FromStr for Expectation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (target, value) = text.split_once('=').context("expected `NAME=...`")?;
        let (target, value) = (target.trim(), value.trim());
        let (name, claim) = if let Some(name) = between(target, "checksum(", ")") {
            (name, Claim::Checksum(value.parse()?))
        } else if let Some(name) = target.strip_suffix("[i]") {
            (name, Claim::Formula(Formula::parse(value)?))
        } else if let Some((name, slice)) = between(target, "", "]").and_then(|t| t.split_once('['))
        {
            let (start, end) = slice.split_once("..").context("expected `[START..END]`")?;
            (name, Claim::List(Some(start.parse()?..end.parse()?), list(value)?))
        } else {
            (target, Claim::List(None, list(value)?))
        };
        Ok(Self { name: name.into(), claim })
    }
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// The items of `[1, 0 x 3]`, with the repeats written out.
fn list(text: &str) -> Result<Vec<String>> {
    let mut items = Vec::new();
    for item in between(text, "[", "]").context("expected a list in brackets")?.split(',') {
        let (value, count) = item.split_once(" x ").unwrap_or((item, "1"));
        items.resize(items.len() + count.trim().parse::<usize>()?, value.trim().into());
    }
    Ok(items)
}

impl Expectation {
    /// Fails unless `bytes`, an array of `scalar`, are as expected.
    pub fn check(&self, scalar: Scalar, bytes: &[u8], tolerance: f64) -> Result<()> {
        let Self { name, claim } = self;
        let elements = bytes.chunks_exact(scalar.size() as usize);
        let actual: Vec<_> = elements.map(|bytes| Number::load(scalar, bytes)).collect();
        let whole = 0..actual.len();
        let (range, expected): (_, Vec<_>) = match claim {
            Claim::List(range, items) => {
                let numbers = items.iter().map(|item| Number::parse(scalar, item));
                (range.clone().unwrap_or(whole), numbers.collect::<Result<_>>()?)
            }
            Claim::Formula(formula) => {
                (whole, formula.values(actual.len())?.into_iter().map(Number::Integer).collect())
            }
            Claim::Checksum(expected) => {
                let sum = checksum(&actual)?;
                ensure!(sum == *expected, "checksum({name}) is {sum}, expected {expected}");
                return Ok(());
            }
        };
        ensure!(
            range.end <= actual.len() && range.len() == expected.len(),
            "`{name}` has {} elements, and {} values are listed for {range:?}",
            actual.len(),
            expected.len()
        );
        let wrong: Vec<_> = (range.zip(expected))
            .filter(|&(i, expected)| !actual[i].matches(expected, tolerance))
            .map(|(i, expected)| format!("\n  {name}[{i}] is {}, expected {expected}", actual[i]))
            .collect();
        let shown = wrong[..wrong.len().min(SHOWN)].concat();
        ensure!(wrong.is_empty(), "{} of `{name}`'s values differ{shown}", wrong.len());
        Ok(())
    }
}

fn checksum(numbers: &[Number]) -> Result<u32> {
    (1u32..).zip(numbers).try_fold(0u32, |sum, (weight, number)| {
        Ok(sum.wrapping_add(weight.wrapping_mul(number.whole()? as u32)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str, scalar: Scalar, bytes: &[u8], tolerance: f64) -> bool {
        text.parse::<Expectation>().unwrap().check(scalar, bytes, tolerance).is_ok()
    }

    #[test]
    fn each_form_tells_right_from_wrong() {
        let bytes = bytemuck::cast_slice(&[-1i16, 2, 2, 2]);
        for (right, wrong) in [
            ("a=[-1, 2 x 3]", "a=[-1, 2 x 2]"),
            ("a=[-1,2,2,0x2]", "a=[65535,2,2,2]"),
            ("a[1..3]=[2, 2]", "a[0..2]=[2, 2]"),
            ("a[i] = i == 0 ? -1 : 2", "a[i] = i % 3 == 0 ? -1 : 2"),
            ("checksum(a)=17", "checksum(a)=5"),
        ] {
            assert!(holds(right, Scalar::I16, bytes, 0.0), "{right}");
            assert!(!holds(wrong, Scalar::I16, bytes, 9.0), "{wrong}");
        }
    }

    #[test]
    fn tolerance_does_not_reach_special_values() {
        let bytes = bytemuck::cast_slice(&[0.1, f32::INFINITY, f32::NAN]);
        assert!(holds("a=[0.1, inf, nan]", Scalar::F32, bytes, 0.0));
        assert!(holds("a[0..1]=[0.1001]", Scalar::F32, bytes, 1e-3));
        for wrong in ["a[0..1]=[0.102]", "a[0..1]=[inf]", "a[1..2]=[-inf]", "a[2..3]=[0]"] {
            assert!(!holds(wrong, Scalar::F32, bytes, 1e-3), "{wrong}");
        }
    }
}
