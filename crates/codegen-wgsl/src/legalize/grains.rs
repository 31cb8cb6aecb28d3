//! What an operation's operands must be like, so that flushing subnormal numbers cannot change it.
//!
//! A float has the *grain* `g` if it is a multiple of 2^g, as zero, infinity and NaN always are.
//! A sum keeps the least grain of its terms, and a product adds those of its factors. So as long as
//! every grain is at least the exponent of the least normal number, no value is subnormal.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::BinaryOp::{Fadd, FaddExact, Fdiv, Fmax, Fmin, Fmul, FmulExact, Fsub, FsubExact};
use cuda2wasm_ir::UnaryOp::{Ceil, Fabs, Floor, Fneg, Nearest, Sqrt, Trunc};
use cuda2wasm_ir::{Const, Conversion, Function, Inst, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use crate::support::Routine;

/// The grain of what has no digits.
const COARSEST: i32 = 1 << 12;

/// The measures of a float type.
#[derive(Clone, Copy)]
pub struct Format {
    /// The digits after the point.
    fraction: i32,
    /// The exponent of the least normal number.
    pub normal: i32,
}

impl Format {
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::F32 => Self { fraction: 23, normal: -126 },
            _ => Self { fraction: 52, normal: -1022 },
        }
    }

    /// The grain that lets any two numbers be multiplied.
    fn factor(self) -> i32 {
        self.normal / 2
    }

    /// The magnitude from which every number has a grain.
    pub fn least_with(self, grain: i32) -> f64 {
        let field = (grain + self.fraction).min(-self.normal) + f64::MAX_EXP - 1;
        f64::from_bits((field as u64) << 52)
    }
}

/// Something that an operand must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    Grain(i32),
    /// Small enough to divide a factor by.
    Divisor,
}

type Demands = SmallVec<[(Value, Demand); 3]>;

#[derive(Clone, Copy, Default)]
struct Facts {
    grain: Option<i32>,
    /// The exponent of a constant that is finite and not zero.
    exponent: Option<i32>,
}

impl Facts {
    fn of_constant(constant: Const) -> Self {
        let (number, bits) = (constant.float(), constant.float().abs().to_bits());
        if number == 0.0 || !number.is_finite() {
            return Self { grain: Some(COARSEST), exponent: None };
        }
        let exponent = (bits >> 52) as i32 - (f64::MAX_EXP - 1);
        let grain = exponent - 52 + bits.trailing_zeros().min(52) as i32;
        Self { grain: Some(grain), exponent: Some(exponent) }
    }
}

pub fn keeps_magnitude(op: Op) -> bool {
    matches!(op, Op::Unary(Fneg | Fabs)) || Routine::is_opaque(op)
}

/// What is known of each float before the kernel runs.
pub struct Grains(SecondaryMap<Value, Facts>);

impl Grains {
    pub fn of(function: &Function) -> Self {
        let mut grains = Self(SecondaryMap::new());
        function.body.walk(&mut |inst| {
            if let [result] = inst.results[..]
                && function.types[result].is_float()
            {
                let formats = [inst.args.first().unwrap_or(&result), &result];
                grains.0[result] =
                    grains.infer(inst, formats.map(|&value| Format::of(function.types[value])));
            }
        });
        grains
    }

    pub fn grain(&self, value: Value, format: Format) -> i32 {
        self.0[value].grain.unwrap_or(format.normal - format.fraction)
    }

    /// The exponent of a constant beside which a subnormal term is lost in any case.
    fn dominant(&self, value: Value, format: Format) -> Option<i32> {
        self.0[value].exponent.filter(|&exponent| exponent >= format.factor())
    }

    fn infer(&self, inst: &Inst, [from, format]: [Format; 2]) -> Facts {
        let grain = |index: usize| self.grain(inst.args[index], format);
        let dominant = |index: usize| self.dominant(inst.args[index], format);
        let digits = format.fraction + 1;
        let grain = match inst.op {
            Op::Const(constant) => return Facts::of_constant(constant),
            op if keeps_magnitude(op) => return self.0[inst.args[0]],
            Op::Undef => COARSEST,
            Op::Unary(Floor | Ceil | Trunc | Nearest)
            | Op::Convert(Conversion::SintToFloat | Conversion::UintToFloat) => 0,
            Op::Convert(Conversion::FloatResize) => self.grain(inst.args[0], from),
            Op::Select => grain(1).min(grain(2)),
            Op::Binary(Fmin | Fmax) => grain(0).min(grain(1)),
            // Only a term that is about as large as a constant can cancel it.
            Op::Binary(Fadd | FaddExact | Fsub | FsubExact) => {
                let by_constant = dominant(0).or(dominant(1)).map(|exponent| exponent - digits);
                grain(0).min(grain(1)).max(by_constant.unwrap_or(i32::MIN))
            }
            Op::MulAdd | Op::Fma => {
                let by_constant = dominant(2).map(|exponent| exponent - 2 * digits - 1);
                (grain(0) + grain(1)).min(grain(2)).max(by_constant.unwrap_or(i32::MIN))
            }
            Op::Binary(Fmul | FmulExact) => grain(0) + grain(1),
            Op::Binary(Fdiv) if let Some(exponent) = self.0[inst.args[1]].exponent => {
                grain(0) - exponent - digits
            }
            Op::Unary(Sqrt) => (grain(0) >> 1) - digits,
            _ => return Facts::default(),
        };
        let finest = format.normal - format.fraction;
        Facts { grain: Some(grain.clamp(finest, COARSEST)), exponent: None }
    }

    /// What is not known of the operands of an instruction on floats of type `ty`. If all of it
    /// holds, flushing changes nothing, and an arithmetic result has a normal grain.
    pub fn demands(&self, inst: &Inst, ty: Type) -> Demands {
        let format = Format::of(ty);
        let term = |value| (value, Demand::Grain(format.normal));
        let factor = |value| (value, Demand::Grain(format.factor()));
        let is_dominant = |value| self.dominant(value, format).is_some();
        let mut demands = match (inst.op, &inst.args[..]) {
            (Op::Binary(Fadd | FaddExact | Fsub | FsubExact), &[a, b])
                if !is_dominant(a) && !is_dominant(b) =>
            {
                smallvec![term(a), term(b)]
            }
            (Op::Binary(Fmul | FmulExact), &[a, b]) => self.of_product(a, b, format),
            (Op::MulAdd | Op::Fma, &[a, b, c]) if is_dominant(c) => smallvec![term(a), term(b)],
            (Op::MulAdd | Op::Fma, &[a, b, c]) => {
                self.of_product(a, b, format).into_iter().chain([term(c)]).collect()
            }
            (Op::Binary(Fdiv), &[a, b]) => smallvec![factor(a), term(b), (b, Demand::Divisor)],
            (Op::Unary(Sqrt), &[a]) => smallvec![factor(a)],
            // The rest work on the bits of a `double`.
            _ if ty == Type::F64 => smallvec![],
            (Op::Unary(Fneg | Fabs | Floor | Ceil), &[a]) => smallvec![term(a)],
            (Op::Compare(_), &[a, b]) if a != b && !self.is_normal(a) && !self.is_normal(b) => {
                smallvec![term(a), term(b)]
            }
            _ => smallvec![],
        };
        demands.retain(|&mut (value, demand)| match demand {
            Demand::Grain(grain) => self.grain(value, format) < grain,
            Demand::Divisor => self.0[value].exponent.is_none_or(|it| it >= -format.factor()),
        });
        demands
    }

    /// Whether it is a constant `float` that is normal.
    fn is_normal(&self, value: Value) -> bool {
        self.0[value].exponent.is_some_and(|exponent| exponent >= Format::of(Type::F32).normal)
    }

    /// The factors share the range of exponents, and one that is known leaves the rest to the other.
    fn of_product(&self, a: Value, b: Value, format: Format) -> Demands {
        let known = |value: Value| {
            let grain = self.grain(value, format);
            (grain >= format.factor() || self.0[value].exponent.is_some()).then_some(grain)
        };
        let for_a = known(a).or(known(b).map(|grain| format.normal - grain));
        let for_a = for_a.unwrap_or(format.factor());
        let at_least_normal = |grain: i32| Demand::Grain(grain.max(format.normal));
        smallvec![(a, at_least_normal(for_a)), (b, at_least_normal(format.normal - for_a))]
    }
}
