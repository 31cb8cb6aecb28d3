//! How each pure operation is written: with WGSL's own operator where that means the same, and
//! otherwise with a function of the support library.

use cuda2wasm_ir::BinaryOp::{self, *};
use cuda2wasm_ir::{CompareOp, Const, Conversion, Inst, Op, Special, Type, UnaryOp};

use super::expression::{Expression, Grip};

/// An instruction's argument.
pub struct Operand {
    pub expression: Expression,
    pub ty: Type,
    pub constant: Option<Const>,
    /// Whether it is a constant or one of the kernel's arguments.
    pub is_given: bool,
    /// Whether it is known to lie from 0 to 31.
    pub is_small: bool,
}

/// A way to write an operation on plain operands, unless it says otherwise.
#[derive(Clone, Copy)]
enum Spelling {
    Prefix(char),
    Infix(&'static str),
    /// Its operands and its result are `u32`.
    UnsignedInfix(&'static str),
    /// A function of WGSL or of the support library.
    Call(&'static str),
    /// Its operands and its result are `u32`.
    UnsignedCall(&'static str),
    /// Its result is a `u32`.
    CallToUnsigned(&'static str),
    /// Its last operand is a `u32`.
    CallOnUnsigned(&'static str),
}
use Spelling::*;

/// Writes operations, and remembers the functions that they call.
pub struct Speller<'a> {
    /// The name of the uniform buffer.
    launch: &'a str,
    pub needs: Vec<&'static str>,
}

impl<'a> Speller<'a> {
    pub fn new(launch: &'a str) -> Self {
        Self { launch, needs: Vec::new() }
    }

    pub fn call(&mut self, name: &'static str, args: &[Expression]) -> Expression {
        if !self.needs.contains(&name) {
            self.needs.push(name);
        }
        Expression::call(name, args)
    }

    /// A member of the uniform buffer.
    pub fn launch(&self, member: &str) -> Expression {
        Expression::atom(format!("{}.{member}", self.launch))
    }

    /// A float that WGSL has no literal for, or whose literal a driver may flush, is made of bits.
    pub fn constant(&self, value: Const) -> Expression {
        let bits = value.bits() as u32;
        if value.ty() != Type::F32 || bits == 0 || f32::from_bits(bits).is_normal() {
            return Expression::constant(value);
        }
        // With `^`, a driver would cancel this against that of `opaque`.
        Expression::atom(format!("bitcast<f32>({bits:#x}u | {})", self.launch("zero")))
    }

    pub fn special(&self, special: Special) -> Expression {
        Expression::atom(match special {
            Special::ThreadIdx(axis) => format!("threadIdx.{axis}"),
            Special::BlockIdx(axis) => format!("blockIdx.{axis}"),
            Special::BlockDim(axis) => format!("blockDim.{axis}"),
            Special::GridDim(axis) => format!("gridDim.{axis}"),
            Special::ThreadRank => "threadRank".into(),
            // Arithmetic on a pipeline constant alone is an error if it overflows.
            Special::DynamicSharedSize => format!("i32(dynamic_shared | {})", self.launch("zero")),
        })
    }

    /// A pure instruction with arguments, whose result has type `to`.
    pub fn operation(&mut self, inst: &Inst, mut operands: Vec<Operand>, to: Type) -> Expression {
        let (ty, last) = (operands[0].ty, operands[operands.len() - 1].constant);
        let spelling = match inst.op {
            Op::Unary(op) => unary(op, ty),
            Op::Binary(op @ (Shl | Sshr | Ushr)) => return self.shift(op, operands),
            Op::Binary(Add)
                if let Some(less @ -0xffff..0) =
                    last.filter(|_| ty == Type::I32).map(Const::signed) =>
            {
                operands[1].expression = Expression::constant((-less as i32).into());
                Infix("-")
            }
            Op::Binary(Sub) if ty == Type::I32 && operands[0].constant == Some(0.into()) => {
                operands.remove(0);
                Prefix('-')
            }
            Op::Binary(op) if ty == Type::I32 => {
                int_binary(op, last.is_some_and(|b| b.signed() > 0))
            }
            Op::Binary(op) => binary(op, ty),
            Op::Compare(op) => return self.compare(op, inst, operands),
            Op::Convert(op) => return self.convert(op, operands.remove(0), to),
            Op::Select => {
                operands.reverse();
                // `a < b, c > d` would be read as a template.
                let enclose = |operand: Operand| {
                    operand.expression.typed().at_least(if to == Type::Bool {
                        Grip::Sum
                    } else {
                        Grip::Loose
                    })
                };
                return Expression::call(
                    "select",
                    &operands.into_iter().map(enclose).collect::<Vec<_>>(),
                );
            }
            Op::MulAdd => Call(if ty == Type::F32 { "fma" } else { "double_mul_add" }),
            Op::Fma => Call(if ty == Type::F32 { "float_fma" } else { "double_fma" }),
            op => unreachable!("{op:?} is not arithmetic"),
        };
        self.apply(spelling, operands)
    }

    fn apply(&mut self, spelling: Spelling, operands: Vec<Operand>) -> Expression {
        let last = operands.len() - 1;
        let read = |(index, operand): (usize, Operand)| match spelling {
            UnsignedInfix(_) | UnsignedCall(_) => operand.expression.unsigned(),
            CallOnUnsigned(_) if index == last => operand.expression.unsigned(),
            _ => operand.expression.plain(),
        };
        let mut args: Vec<Expression> = operands.into_iter().enumerate().map(read).collect();
        let written = match spelling {
            Prefix(operator) => Expression::prefix(operator, args.remove(0)),
            Infix(operator) | UnsignedInfix(operator) => {
                Expression::infix(args.remove(0), operator, args.remove(0))
            }
            Call(name) | UnsignedCall(name) | CallToUnsigned(name) | CallOnUnsigned(name) => {
                self.call(name, &args)
            }
        };
        match spelling {
            UnsignedInfix(_) | UnsignedCall(_) | CallToUnsigned(_) => written.being_unsigned(),
            _ => written,
        }
    }

    fn shift(&mut self, op: BinaryOp, mut operands: Vec<Operand>) -> Expression {
        let count = operands[1].constant.map(|count| count.bits() as u32);
        if operands[0].ty == Type::I64 {
            let Operand { expression, .. } = operands.remove(1);
            let count = match count {
                Some(count) => Expression::constant((count as i32).into()).unsigned(),
                None => low_half(expression),
            };
            let name = if op == Shl {
                "long_shl"
            } else if op == Sshr {
                "long_shr"
            } else {
                "ulong_shr"
            };
            return self.call(name, &[operands.remove(0).expression, count]);
        }
        let spelling = match (op, operands[1].is_small) {
            (Ushr, true) => UnsignedInfix(">>"),
            (_, true) => {
                let (a, count) = (operands.remove(0).expression, operands.remove(0).expression);
                return Expression::infix(
                    a.typed(),
                    if op == Shl { "<<" } else { ">>" },
                    count.unsigned(),
                );
            }
            (Shl, _) => CallOnUnsigned("int_shl"),
            (Sshr, _) => CallOnUnsigned("int_shr"),
            _ => UnsignedCall("uint_shr"),
        };
        self.apply(spelling, operands)
    }

    fn compare(&mut self, op: CompareOp, inst: &Inst, mut operands: Vec<Operand>) -> Expression {
        use CompareOp::*;
        let not = |a| Expression::prefix('!', a);
        let ty = operands[0].ty;
        if ty.is_float() && inst.args[0] == inst.args[1] && op != Flt {
            operands.pop();
            let is_nan = self.apply(
                Call(if ty == Type::F32 { "float_is_nan" } else { "double_is_nan" }),
                operands,
            );
            return if op == Fne { is_nan } else { not(is_nan) };
        }
        // A bound reads best on the right.
        let swap = ty.bits() == 32 && operands[0].is_given && !operands[1].is_given;
        operands.rotate_left(usize::from(swap));
        let operator = match (op, swap) {
            (Eq | Feq | Fne, _) => "==",
            (Ne, _) => "!=",
            (Slt | Ult | Flt, _) => {
                if swap {
                    ">"
                } else {
                    "<"
                }
            }
            (Sle | Ule | Fle, _) => {
                if swap {
                    ">="
                } else {
                    "<="
                }
            }
        };
        let spelling = match (ty, op) {
            (Type::I64, Slt) => Call("long_less"),
            (Type::I64, Sle) => Call("long_less_equal"),
            (Type::I64, Ult) => Call("ulong_less"),
            (Type::I64, Ule) => Call("ulong_less_equal"),
            (Type::F64, Flt) => Call("double_less"),
            (Type::F64, Fle) => Call("double_less_equal"),
            (Type::F64, _) => Call("double_equal"),
            (Type::I32, _) => {
                let (a, b) = (operands.remove(0).expression, operands.remove(0).expression);
                let read =
                    if matches!(op, Ult | Ule) { Expression::unsigned } else { Expression::plain };
                return Expression::comparison(read(a), operator, read(b));
            }
            _ => Infix(operator),
        };
        let written = self.apply(spelling, operands);
        match (ty, op) {
            (Type::I64, Eq) => Expression::call("all", &[written]),
            (Type::I64, Ne) => Expression::call("any", &[written]),
            // WGSL's `!=` may be false for NaN.
            (_, Fne) => not(written),
            _ => written,
        }
    }

    fn convert(&mut self, op: Conversion, operand: Operand, to: Type) -> Expression {
        use {Conversion::*, Type::*};
        let spelling = match (op, operand.ty, to) {
            (Zext, _, I32) => Call("i32"),
            (Zext, ..) => {
                return Expression::call(
                    "vec2",
                    &[operand.expression.unsigned(), Expression::atom("0u")],
                );
            }
            (Sext, ..) => Call("long_from_int"),
            (Wrap, ..) => return low_half(operand.expression),
            (Bitcast, _, I32) => Call("bitcast<i32>"),
            (Bitcast, _, F32) => return Expression::call("bitcast<f32>", &[operand.expression]),
            (Bitcast | PtrToInt | IntToPtr, ..) => return operand.expression,
            (SintToFloat, I32, F32) => Call("f32"),
            (SintToFloat, I32, _) => Call("int_to_double"),
            (SintToFloat, _, F32) => Call("long_to_float"),
            (SintToFloat, ..) => Call("long_to_double"),
            (UintToFloat, I32, F32) => CallOnUnsigned("f32"),
            (UintToFloat, I32, _) => CallOnUnsigned("uint_to_double"),
            (UintToFloat, _, F32) => Call("ulong_to_float"),
            (UintToFloat, ..) => Call("ulong_to_double"),
            (FloatToSint, F32, I32) => Call("float_to_int"),
            (FloatToSint, F32, _) => Call("float_to_long"),
            (FloatToSint, _, I32) => Call("double_to_int"),
            (FloatToSint, ..) => Call("double_to_long"),
            (FloatToUint, F32, I32) => CallToUnsigned("float_to_uint"),
            (FloatToUint, F32, _) => Call("float_to_ulong"),
            (FloatToUint, _, I32) => CallToUnsigned("double_to_uint"),
            (FloatToUint, ..) => Call("double_to_ulong"),
            (RoundSmall, F32, _) => {
                return Expression::call(
                    "i32",
                    &[Expression::call("round", &[operand.expression])],
                );
            }
            (RoundSmall, ..) => Call("double_round_to_long"),
            (FloatResize, F32, _) => Call("float_to_double"),
            (FloatResize, ..) => Call("double_to_float"),
        };
        self.apply(spelling, vec![operand])
    }
}

fn low_half(long: Expression) -> Expression {
    Expression::atom(format!("{}.x", long.at_least(Grip::Atom))).being_unsigned()
}

fn unary(op: UnaryOp, ty: Type) -> Spelling {
    let [narrow, wide] = match op {
        UnaryOp::Not => return Prefix(if ty == Type::Bool { '!' } else { '~' }),
        UnaryOp::Fneg if ty == Type::F32 => return Prefix('-'),
        UnaryOp::Fneg => return Call("double_neg"),
        UnaryOp::Clz => ["countLeadingZeros", "long_clz"],
        UnaryOp::Ctz => ["countTrailingZeros", "long_ctz"],
        UnaryOp::Popcount => ["countOneBits", "long_popcount"],
        UnaryOp::Fabs => ["abs", "double_abs"],
        UnaryOp::Sqrt => ["float_sqrt", "double_sqrt"],
        UnaryOp::Floor => ["floor", "double_floor"],
        UnaryOp::Ceil => ["ceil", "double_ceil"],
        UnaryOp::Trunc => ["trunc", "double_trunc"],
        UnaryOp::Nearest => ["round", "double_round"],
    };
    Call(if ty.bits() == 32 { narrow } else { wide })
}

/// `by_positive` says that the second operand is a constant above zero.
fn int_binary(op: BinaryOp, by_positive: bool) -> Spelling {
    match op {
        Add => Infix("+"),
        Sub => Infix("-"),
        Mul => Infix("*"),
        SmulHigh => Call("int_mul_high"),
        UmulHigh => UnsignedCall("uint_mul_high"),
        Sdiv if by_positive => Infix("/"),
        Udiv if by_positive => UnsignedInfix("/"),
        Urem if by_positive => UnsignedInfix("%"),
        Sdiv => Call("int_div"),
        Udiv => UnsignedCall("uint_div"),
        Srem => Call("int_rem"),
        Urem => UnsignedCall("uint_rem"),
        Smin => Call("min"),
        Smax => Call("max"),
        Umin => UnsignedCall("min"),
        Umax => UnsignedCall("max"),
        _ => binary(op, Type::I32),
    }
}

fn binary(op: BinaryOp, ty: Type) -> Spelling {
    match (op, ty) {
        (And, _) => Infix("&"),
        (Or, _) => Infix("|"),
        (Xor, Type::Bool) => Infix("!="),
        (Xor, _) => Infix("^"),
        (Add, _) => Call("long_add"),
        (Sub, _) => Call("long_sub"),
        (Mul, _) => Call("long_mul"),
        (SmulHigh, _) => Call("long_mul_high"),
        (UmulHigh, _) => Call("ulong_mul_high"),
        (Sdiv, _) => Call("long_div"),
        (Udiv, _) => Call("ulong_div"),
        (Srem, _) => Call("long_rem"),
        (Urem, _) => Call("ulong_rem"),
        (Smin, _) => Call("long_min"),
        (Smax, _) => Call("long_max"),
        (Umin, _) => Call("ulong_min"),
        (Umax, _) => Call("ulong_max"),
        (Shl | Sshr | Ushr, _) => unreachable!("a shift's spelling depends on its count"),
        (Fadd | FaddExact, Type::F32) => Infix("+"),
        (Fsub | FsubExact, Type::F32) => Infix("-"),
        (Fmul | FmulExact, Type::F32) => Infix("*"),
        (Fdiv, Type::F32) => Call("float_div"),
        (Fmin, Type::F32) => Call("float_min"),
        (Fmax, Type::F32) => Call("float_max"),
        (Fadd | FaddExact, _) => Call("double_add"),
        (Fsub | FsubExact, _) => Call("double_sub"),
        (Fmul | FmulExact, _) => Call("double_mul"),
        (Fdiv, _) => Call("double_div"),
        (Fmin, _) => Call("double_min"),
        (Fmax, _) => Call("double_max"),
    }
}
