//! Expressions, which have no side effects.

use super::{Generator, Scope, Value};
use crate::code::{Code, Part};
use crate::types::Type;

/// Templates, as ordinary C++ defines them and as only the device does.
struct Forms {
    portable: &'static [&'static str],
    device: &'static [&'static str],
}

#[rustfmt::skip]
const INTEGER: Forms = Forms {
    portable: &[
        "($t + $s)", "($s + $t)", "($t - $s)", "($s - $t)", "($t * $s)", "($t * 4)", "($t * 37 + $s)",
        "($t & $s)", "($t | $s)", "($t ^ $s)", "($t & 255)", "(-$t)", "(~$t)", "($t << 3)", "($t >> 5)",
        "($t << ($n & 31))", "($t >> ($n & 31))", "($t >> (#n & 31))", "($t / 7)", "($t % 10)",
        "($t / 8)", "($t % 4)", "($t / -3)", "($t / w)", "($t % w)", "($t / ($s % 13 + 14))",
        "($t % (($t & 0x7fffffff) | 1))", "min($t, $t)", "max($t, $t)", "($c ? $t : $s)",
    ],
    device: &["($t / $t)", "($t % #t)", "($t << ($n & 127))", "($t >> ($n & 127))"],
};

#[rustfmt::skip]
const FLOATING: Forms = Forms {
    portable: &[
        "($t + $s)", "($t - $s)", "($s - $t)", "($t * $s)", "($t * $t + $t)", "($t / $s)", "($t / 4)",
        "(-$t)", "fabs($t)", "sqrt($t)", "floor($t)", "ceil($t)", "trunc($t)", "rint($t)",
        "($c ? $t : $s)", "($t * 0)", "($t + 0)",
    ],
    device: &["fmin($t, $t)", "fmax($t, $t)", "fma($t, $t, $t)"],
};

#[rustfmt::skip]
const CONDITION: Forms = Forms {
    portable: &[
        "($x < $x)", "($x >= $x)", "($n == $n)", "($x != $x)", "($x > 0)", "($f <= $f)", "(bool)($n & 1)",
        "($n % 3 == 0)", "($c && $c)", "($c && $c)", "($c || $c)", "(!$c)", "($a < $k)", "($a < $k)",
        "($a >= $k)", "($a <= $k)", "($a > $k)", "($a == $k)", "($a != $k)", "($a < $a)", "($A < $k)",
        "($A - $k < $k)", "($A >= #u)", "($a < #i)", "((long long)$a * 0x1000001 < #l)",
        "($a + 0ll < $k)", "($A + 0ll > #u)", "($a < (int)#u)", "($a + 0ull <= #L)",
    ],
    device: &[],
};

/// More forms for one type.
#[rustfmt::skip]
fn special(ty: Type) -> Forms {
    let (portable, device): (&[_], &[_]) = match ty {
        Type::Int => (
            &["(signed char)$n + 0", "(unsigned char)$n + 0", "(short)$n + 0", "$c + 0", "$a", "$a"],
            &["__popc($u)", "__clz($i)", "__ffs($i)", "__popcll($L)", "__mulhi($i, $i)", "abs($i)",
              "__float2int_rn($f)", "(unsigned char)$f + 0"],
        ),
        Type::Unsigned => (&["$A", "$u * 2654435761u"], &["__umulhi($u, $u)", "__brev($u)"]),
        Type::Long => (&["$l >> ($n & 63)", "(long long)$a * $k", "$A + 0ll", "$a + #l"], &["__mul64hi($l, $l)"]),
        Type::ULong => (&["$L << ($n & 63)", "$L >> 32"], &["__umul64hi($L, $L)"]),
        Type::Float => (&["$i * 0.125f"], &["__int_as_float($i)", "__saturatef($f)"]),
        _ => (&["$f * 0.5"], &["__longlong_as_double($l)"]),
    };
    Forms { portable, device }
}

/// Writes the expressions of one place.
pub struct Writer<'a> {
    pub g: &'a mut Generator,
    pub scope: &'a Scope,
    /// Whether they must be the same throughout a block.
    pub uniform: bool,
}

impl Writer<'_> {
    /// Fills in a template whose own type is `ty`, with expressions up to `depth` deep.
    pub fn fill(&mut self, template: &str, ty: Type, depth: u32) -> Code {
        let (mut parts, mut rest, uniform) = (Vec::new(), template, self.uniform);
        while let Some(start) = rest.find(['$', '#']) {
            parts.push(Part::Text(rest[..start].into()));
            self.uniform = uniform || rest[start..].starts_with('#');
            parts.extend(self.hole(rest.as_bytes()[start + 1], ty, depth).0);
            rest = &rest[start + 2..];
        }
        self.uniform = uniform;
        parts.push(Part::Text(rest.into()));
        Code(parts)
    }

    fn hole(&mut self, letter: u8, own: Type, depth: u32) -> Code {
        let ty = match letter {
            b'a' => return self.index(Type::Int),
            b'A' => return self.index(Type::Unsigned),
            b'k' => return self.bound(),
            b'r' => return self.position(depth),
            b'p' => return self.unguarded_index().into(),
            b'm' => return self.choose(self.scope.small.iter()).text.clone().into(),
            b'c' => Type::Bool,
            b't' => own,
            b's' => self.type_up_to(own),
            b'n' => self.type_up_to(Type::ULong).min(self.type_up_to(Type::ULong)),
            b'x' => self.g.any_type().promoted(),
            _ => Type::PROMOTED["iulLfd".find(char::from(letter)).expect("a known letter")],
        };
        Code(vec![Part::Expression(ty, self.expression(ty, depth))])
    }

    fn type_up_to(&mut self, most: Type) -> Type {
        let ty = self.g.any_type().promoted();
        if ty <= most { ty } else { most }
    }

    fn form(&mut self, forms: &Forms) -> &'static str {
        let device = if self.g.case.portable { &[] } else { forms.device };
        self.g.pick(&[forms.portable, device].concat())
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Code {
        let inner = depth.saturating_sub(1);
        let template = match self.g.rng.u8(..10) {
            _ if ty == Type::Bool && depth == 0 => "($a < $k)".into(),
            _ if ty == Type::Bool => self.form(&CONDITION).into(),
            0 => return self.literal(ty).into(),
            choice if depth == 0 || choice < 4 => {
                let nests =
                    |value: &Value| ["$n", "$r"].iter().any(|hole| value.text.contains(hole));
                let values = self.scope.values.iter().filter(|value| depth > 0 || !nests(value));
                let value = self.choose(values);
                self.converted(&value.text, value.ty, ty)
            }
            4 => {
                let from = self.g.rng.usize(..Type::PROMOTED.len());
                self.converted(["$i", "$u", "$l", "$L", "$f", "$d"][from], Type::PROMOTED[from], ty)
            }
            5 => format!("({})", self.form(&special(ty))),
            _ => self.form(if ty.is_float() { &FLOATING } else { &INTEGER }).into(),
        };
        self.fill(&template, ty, inner)
    }

    fn choose<'v>(&mut self, values: impl Iterator<Item = &'v Value>) -> &'v Value {
        let allowed: Vec<_> = values.filter(|value| value.uniform || !self.uniform).collect();
        // Lanes are what goes wrong, so a uniform value gets a second draw.
        let first = self.g.pick(&allowed);
        if first.uniform { self.g.pick(&allowed) } else { first }
    }

    fn converted(&self, text: &str, from: Type, to: Type) -> String {
        if from == to {
            text.into()
        } else if self.g.case.portable && from.is_float() && !to.is_float() {
            let least = if to.is_unsigned() { "0.0" } else { "-2e9" };
            format!("({to})fmin(fmax((double){text}, {least}), 2e9)")
        } else {
            format!("({to}){text}")
        }
    }

    fn literal(&mut self, ty: Type) -> String {
        let edges: &[_] = match ty {
            Type::Int => &["255", "65536", "2147483647"],
            Type::Unsigned => &["2147483648", "4294967295", "4294967280"],
            Type::Long => &["2147483648", "4294967296", "9223372036854775807"],
            Type::ULong => &["4294967295", "11400714819323198485", "18446744073709551615"],
            _ => &["0.5", "0.1", "1e30", "1e-40", "16777217"],
        };
        let digits =
            if self.g.one_in(3) { edges } else { &["0", "1", "2", "3", "5", "16", "31", "100"] };
        let literal = ty.literal(self.g.pick(digits));
        if self.g.one_in(5) { format!("(-{literal})") } else { literal }
    }

    fn bound(&mut self) -> Code {
        let number = self.g.rng.u32(..70).to_string();
        let kernel = ["n", "n", "(n - 1)", "(n / 2)", "(size / 2)", "(n - block * size)"];
        let anywhere = [&number, &number, "0", "1", "16", "32", "w"];
        let bound = if self.scope.in_kernel && self.g.one_in(2) {
            self.g.pick(&kernel)
        } else {
            self.g.pick(&anywhere)
        };
        Code(vec![Part::Expression(Type::Int, bound.to_string().into())])
    }

    /// An affine function of indices, which may wrap, or a quotient or remainder of one.
    fn index(&mut self, ty: Type) -> Code {
        #[rustfmt::skip]
        const AFFINE: &[&str] = &[
            "I + 1", "I + $k", "I - $k", "(int)I - $k", "(int)I - $k", "$k - I", "I * 2", "I * 3 - 50",
            "I + J", "I * w + J", "J * 16 + I", "I + U", "(int)(I + U)", "I * #i", "I << 26",
        ];
        #[rustfmt::skip]
        const PIECEWISE: &[&str] = &[
            "I / w", "I % w", "I / (-w - 1)", "I / 4", "I % 8", "I % 3", "I / 24", "I % 24", "I / 32",
            "I % 64", "I >> 1", "I >> 4", "I >> 5", "I & 31", "I & ~15", "I & 32", "I ^ 1", "I | 7",
            "(long long)I * 3 >> 31", "(short)I", "(unsigned char)I",
        ];
        let wrapping = if self.scope.in_kernel { "u" } else { "2147483620u" };
        let mut text = self.choose(self.scope.indices.iter()).text.clone();
        let steps = [AFFINE, PIECEWISE, AFFINE, PIECEWISE];
        for forms in &steps[self.g.pick(&[0..0, 0..1, 0..1, 1..2, 0..2, 0..2, 0..2, 1..3, 0..4])] {
            let other = &self.choose(self.scope.indices.iter()).text;
            let step = self.g.pick(forms).replace('U', wrapping);
            let pieces: Vec<_> = step.split('I').map(|piece| piece.replace('J', other)).collect();
            text = format!("({})", pieces.join(&text));
        }
        Code(vec![Part::Expression(ty, self.fill(&format!("({ty}){text}"), ty, 0))])
    }

    /// An index into a buffer of [`Rows::Plenty`](crate::case::Rows::Plenty).
    fn unguarded_index(&mut self) -> String {
        let [i, j] = [(); 2].map(|()| &self.choose(self.scope.indices.iter()).text);
        let [s, t] = [(); 2].map(|()| &self.choose(self.scope.small.iter()).text);
        let stride = self.g.rng.u32(1..4);
        match self.g.rng.u8(..9) {
            0 => format!("{i} + {j}"),
            1 | 2 => format!("{i} * {stride} + {}", self.g.rng.u32(..4)),
            3 | 4 => format!("{s} * w + {i}"),
            5 => format!("{s} * w + {t}"),
            6 => format!("{i} % 32 * w + {s}"),
            7 => format!("{i} / w + {j} % w * {stride}"),
            _ => format!("n + total * 3 + 40 - {i}"),
        }
    }

    /// An index from 0 to `n - 1`.
    fn position(&mut self, depth: u32) -> Code {
        let known: Vec<_> =
            self.scope.in_range.iter().filter(|index| index.uniform || !self.uniform).collect();
        let template = if known.is_empty() || self.g.one_in(5) {
            self.g.pick(&["$A % n", "$u % n", "min(max($a, 0), n - 1)", "w % n", "0"]).into()
        } else {
            let forms =
                ["I", "I", "I", "I", "n - 1 - I", "I / 2", "I / w", "I % w", "(I > 0 ? I - 1 : I)"];
            self.g.pick(&forms).replace('I', &self.g.pick(&known).text)
        };
        self.fill(&template, Type::Int, depth)
    }
}
