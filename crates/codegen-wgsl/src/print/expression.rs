//! Text that knows when it needs parentheses or a change of sign.

use std::fmt;

use cuda2wasm_ir::{Const, Type};

/// How tightly an expression holds together. WGSL gives most operators no order among themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grip {
    Loose,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// How an expression holds an IR value's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reading {
    /// In the type that [`type_name`] gives.
    Plain,
    /// An `I32` as a `u32`.
    Unsigned,
    /// An `I32` constant, which can be written either way.
    Literal(i32),
    /// A comparison of integers, with the place of its operator.
    Comparison(usize),
}

#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    grip: Grip,
    reading: Reading,
}

const OPPOSITES: [(&str, &str); 3] = [("<", ">="), (">", "<="), ("==", "!=")];

pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::I32 => "i32",
        Type::F32 => "f32",
        Type::I64 | Type::F64 | Type::Ptr => "vec2<u32>",
    }
}

impl Expression {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), grip: Grip::Atom, reading: Reading::Plain }
    }

    pub fn call(name: &str, args: &[Self]) -> Self {
        let args: Vec<&str> = args.iter().map(|arg| arg.text.as_str()).collect();
        Self::atom(format!("{name}({})", args.join(", ")))
    }

    /// A float must be finite.
    pub fn constant(value: Const) -> Self {
        let (low, high) = (value.bits() as u32, (value.bits() >> 32) as u32);
        let (text, reading) = match value.ty() {
            Type::Bool => ((low != 0).to_string(), Reading::Plain),
            Type::I32 if low as i32 == i32::MIN => {
                ("i32(-0x80000000)".into(), Reading::Literal(i32::MIN))
            }
            Type::I32 if low as i32 > 0xffff && low.count_ones() > 2 && low % 1000 != 0 => {
                (format!("{low:#x}"), Reading::Literal(low as i32))
            }
            Type::I32 => ((low as i32).to_string(), Reading::Literal(low as i32)),
            // Its shortest decimal form lies above it, which WGSL takes for an overflow.
            Type::F32 if f32::from_bits(low).abs() == f32::MAX => {
                (format!("{:e}f", value.float()), Reading::Plain)
            }
            Type::F32 if low & 0x807f_ffff == 0 && (1..100).contains(&(low >> 23)) => {
                (format!("0x1p{}f", (low >> 23) as i32 - 127), Reading::Plain)
            }
            Type::F32 => (format!("{:?}f", f32::from_bits(low)), Reading::Plain),
            _ => (
                format!("vec2({}, {})", unsigned_literal(low), unsigned_literal(high)),
                Reading::Plain,
            ),
        };
        Self { grip: if text.starts_with('-') { Grip::Prefix } else { Grip::Atom }, text, reading }
    }

    pub fn prefix(operator: char, a: Self) -> Self {
        Self {
            text: format!("{operator}{}", a.at_least(Grip::Atom)),
            grip: Grip::Prefix,
            reading: Reading::Plain,
        }
    }

    pub fn infix(a: Self, operator: &str, b: Self) -> Self {
        let (grip, left, right) = match operator {
            "+" | "-" => (Grip::Sum, Grip::Sum, Grip::Product),
            "*" | "/" | "%" => (Grip::Product, Grip::Product, Grip::Prefix),
            "<" | "<=" | ">" | ">=" | "==" | "!=" => (Grip::Loose, Grip::Sum, Grip::Sum),
            _ => (Grip::Loose, Grip::Prefix, Grip::Prefix),
        };
        Self {
            text: format!("{} {operator} {}", a.at_least(left), b.at_least(right)),
            grip,
            reading: Reading::Plain,
        }
    }

    /// Like [`Self::infix`] on integers, so that [`Self::negated`] can turn it round.
    pub fn comparison(a: Self, operator: &str, b: Self) -> Self {
        let a = a.at_least(Grip::Sum);
        Self { reading: Reading::Comparison(a.text.len() + 1), ..Self::infix(a, operator, b) }
    }

    /// The opposite of a condition.
    pub fn negated(self) -> Self {
        match (self.reading, self.grip) {
            (Reading::Comparison(at), Grip::Loose) => {
                let (left, rest) = self.text.split_at(at);
                let (operator, right) = rest.split_once(' ').expect("an operand follows");
                let opposite = OPPOSITES.iter().find_map(|&(x, y)| {
                    (operator == x).then_some(y).or((operator == y).then_some(x))
                });
                Self { text: format!("{left}{} {right}", opposite.expect("a comparison")), ..self }
            }
            (_, Grip::Prefix) => Self::atom(&self.text[1..]),
            _ => Self::prefix('!', self),
        }
    }

    /// The same, in parentheses if it holds less tightly than `grip`.
    pub fn at_least(self, grip: Grip) -> Self {
        if self.grip >= grip {
            self
        } else {
            Self { text: format!("({self})"), grip: Grip::Atom, ..self }
        }
    }

    /// Says that it is a `u32`.
    pub fn being_unsigned(self) -> Self {
        Self { reading: Reading::Unsigned, ..self }
    }

    /// The same value, once a `let` has given it a name.
    pub fn named(&self, name: String) -> Self {
        let reading = if self.reading == Reading::Unsigned { self.reading } else { Reading::Plain };
        Self { reading, ..Self::atom(name) }
    }

    /// In the type that [`type_name`] gives.
    pub fn plain(self) -> Self {
        if self.reading == Reading::Unsigned { Self::call("i32", &[self]) } else { self }
    }

    /// Like [`Self::plain`], where a bare number would not get its type from around it.
    pub fn typed(self) -> Self {
        match self.reading {
            Reading::Literal(number) if number != i32::MIN => {
                Self { text: format!("{self}i"), ..self }
            }
            _ => self.plain(),
        }
    }

    /// An `I32` or a `Bool` as a `u32`.
    pub fn unsigned(self) -> Self {
        match self.reading {
            Reading::Unsigned => self,
            Reading::Literal(number) => {
                Self::atom(unsigned_literal(number as u32)).being_unsigned()
            }
            _ => Self::call("u32", &[self]).being_unsigned(),
        }
    }

    /// The names that it mentions, among other words.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
    }
}

fn unsigned_literal(number: u32) -> String {
    if number > 0xffff { format!("{number:#x}u") } else { format!("{number}u") }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
