//! C expressions over an element's index, which state a long buffer in one line.

use anyhow::{Context, Result, ensure};

use super::number::integer;

/// Gives none where the result is undefined. Values are wide enough for any buffer's elements.
type Operation = fn(i128, i128) -> Option<i128>;

/// Spellings and precedences. An operator stands before any that is a prefix of it.
const OPERATORS: &[(&str, u8, Operation)] = &[
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("|", 3, |a, b| Some(a | b)),
    ("^", 4, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("==", 6, |a, b| Some((a == b).into())),
    ("!=", 6, |a, b| Some((a != b).into())),
    ("<<", 8, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 8, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("<=", 7, |a, b| Some((a <= b).into())),
    (">=", 7, |a, b| Some((a >= b).into())),
    ("<", 7, |a, b| Some((a < b).into())),
    (">", 7, |a, b| Some((a > b).into())),
    ("+", 9, i128::checked_add),
    ("-", 9, i128::checked_sub),
    ("*", 10, i128::checked_mul),
    ("/", 10, i128::checked_div),
    ("%", 10, i128::checked_rem),
];

/// Each prefix operator, as an operation with a fixed left side.
const PREFIXES: &[(&str, i128, Operation)] = &[
    ("-", 0, i128::checked_sub),
    ("~", -1, i128::checked_sub),
    ("!", 0, |a, b| Some((a == b).into())),
];

const FUNCTIONS: &[(&str, Operation)] =
    &[("min", |a, b| Some(a.min(b))), ("max", |a, b| Some(a.max(b)))];

pub(super) enum Formula {
    Index,
    Constant(i128),
    Binary(Operation, Box<[Formula; 2]>),
    Conditional(Box<[Formula; 3]>),
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { rest: text.trim_start() };
        let formula = parser.conditional()?;
        ensure!(parser.rest.is_empty(), "unexpected `{}` in a formula", parser.rest);
        Ok(formula)
    }

    /// Its value for each index below `count`.
    pub fn values(&self, count: usize) -> Result<Vec<i128>> {
        let value = |i| self.at(i).with_context(|| format!("the formula is undefined at i = {i}"));
        (0..count as i128).map(value).collect()
    }

    fn at(&self, index: i128) -> Option<i128> {
        match self {
            Self::Index => Some(index),
            Self::Constant(value) => Some(*value),
            Self::Binary(operation, sides) => operation(sides[0].at(index)?, sides[1].at(index)?),
            Self::Conditional(parts) => {
                let [condition, yes, no] = &**parts;
                if condition.at(index)? != 0 { yes.at(index) } else { no.at(index) }
            }
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn conditional(&mut self) -> Result<Formula> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let parts = [condition, self.ending_in(":")?, self.conditional()?];
        Ok(Formula::Conditional(parts.into()))
    }

    fn binary(&mut self, above: u8) -> Result<Formula> {
        let mut left = self.operand()?;
        while let Some(&(spelling, precedence, operation)) =
            OPERATORS.iter().find(|(spelling, ..)| self.rest.starts_with(spelling))
            && precedence > above
        {
            self.eat(spelling);
            left = Formula::Binary(operation, [left, self.binary(precedence)?].into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula> {
        if self.eat("(") {
            return self.ending_in(")");
        }
        if let Some(&(_, left, operation)) = PREFIXES.iter().find(|(sign, ..)| self.eat(sign)) {
            let sides = [Formula::Constant(left), self.operand()?];
            return Ok(Formula::Binary(operation, sides.into()));
        }
        let word = self.rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        self.eat(word);
        match FUNCTIONS.iter().find(|(name, _)| *name == word) {
            Some(&(_, operation)) if self.eat("(") => {
                Ok(Formula::Binary(operation, [self.ending_in(",")?, self.ending_in(")")?].into()))
            }
            _ if word == "i" => Ok(Formula::Index),
            _ => Ok(Formula::Constant(integer(word)?)),
        }
    }

    fn ending_in(&mut self, end: &str) -> Result<Formula> {
        let formula = self.conditional()?;
        ensure!(self.eat(end), "expected `{end}` before `{}`", self.rest);
        Ok(formula)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_and_round_as_in_c() {
        for (text, values) in [
            ("10 - i - 2 * i", [10, 7, 4]),
            ("(i - 5) / 2 * 10 + -7 % 4", [-23, -23, -13]),
            ("1 << i + 1 | i & 1 == 1", [2, 5, 8]),
            ("i == 0 ? 9 : i <= 1 && !0 ? 0x10 / i : ~i", [9, 16, -3]),
            ("max(min(i, 1), i - 1)", [0, 1, 1]),
        ] {
            assert_eq!(Formula::parse(text).unwrap().values(3).unwrap(), values, "{text}");
        }
    }
}
