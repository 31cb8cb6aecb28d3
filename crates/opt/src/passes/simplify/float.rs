//! Identities of float arithmetic. Each gives the same bits, but for those of a NaN.

use cuda2wasm_ir::BinaryOp::{self, *};
use cuda2wasm_ir::Conversion::{self, FloatResize, SintToFloat, UintToFloat};
use cuda2wasm_ir::UnaryOp::{self, *};
use cuda2wasm_ir::{CompareOp, Const, Type, Value};

use super::folder::Folder;
use crate::analysis::Expr;

pub fn unary(f: &mut Folder, op: UnaryOp, a: Value) -> Option<Value> {
    match (op, f.exprs[a]) {
        (Fneg, Expr::Unary(Fneg, x)) => Some(x),
        (Fneg, Expr::Binary(op @ (Fmul | FmulExact), x, factor))
            if f.exprs.constant(factor).is_some() =>
        {
            let negated = f.unary(Fneg, factor);
            Some(f.binary(op, x, negated))
        }
        (Fabs, Expr::Unary(Fneg | Fabs, x)) => Some(f.unary(Fabs, x)),
        (
            Fneg | Fabs | Floor | Ceil | Trunc | Nearest,
            Expr::Convert(FloatResize, x, Type::F64),
        ) => {
            let narrow = f.unary(op, x);
            Some(f.convert(FloatResize, narrow, Type::F64))
        }
        _ => None,
    }
}

pub fn binary(f: &mut Folder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let ty = f.types[a];
    let is = |number: f64| f.exprs.constant(b) == Some(Const::from_float(ty, number));
    Some(match (op, f.exprs[a], f.exprs[b]) {
        (Fadd, ..) if is(-0.0) => a,
        (Fsub, ..) if is(0.0) => a,
        (Fmul | Fdiv, ..) if is(1.0) => a,
        (Fmul | Fdiv, ..) if is(-1.0) => f.unary(Fneg, a),
        (Fdiv, _, Expr::Const(divisor)) => {
            let reciprocal = f.constant(exact_reciprocal(divisor)?);
            f.binary(Fmul, a, reciprocal)
        }
        (Fadd, _, Expr::Unary(Fneg, y)) => f.binary(Fsub, a, y),
        (Fadd, Expr::Unary(Fneg, x), _) => f.binary(Fsub, b, x),
        (Fsub, _, Expr::Unary(Fneg, y)) => f.binary(Fadd, a, y),
        (Fmul | Fdiv, Expr::Unary(Fneg, x), Expr::Unary(Fneg, _) | Expr::Const(_)) => {
            let y = f.unary(Fneg, b);
            f.binary(op, x, y)
        }
        (Fmin | Fmax, ..) => {
            let [x, y] = as_floats(f, [a, b])?;
            let narrow = f.binary(op, x, y);
            f.convert(FloatResize, narrow, ty)
        }
        _ => return None,
    })
}

/// The reciprocal of a power of two, if it is a normal number.
fn exact_reciprocal(divisor: Const) -> Option<Const> {
    let fraction = divisor.float().to_bits() << 12;
    let reciprocal = 1.0 / divisor.float();
    let is_normal = match divisor.ty() {
        Type::F32 => (reciprocal as f32).is_normal(),
        _ => reciprocal.is_normal(),
    };
    (fraction == 0 && is_normal).then(|| Const::from_float(divisor.ty(), reciprocal))
}

/// The `F32`s that equal some `F64`s.
fn as_floats<const N: usize>(f: &mut Folder, values: [Value; N]) -> Option<[Value; N]> {
    let is_float = |&value: &Value| match f.exprs[value] {
        Expr::Convert(FloatResize, _, Type::F64) => true,
        Expr::Const(c) => c.ty() == Type::F64 && f64::from(c.float() as f32) == c.float(),
        Expr::Convert(SintToFloat, x, Type::F64) => f.bits(x).ones < 1 << f32::MANTISSA_DIGITS,
        _ => false,
    };
    values.iter().all(is_float).then(|| values.map(|v| f.convert(FloatResize, v, Type::F32)))
}

pub fn compare(f: &mut Folder, op: CompareOp, a: Value, b: Value) -> Option<Value> {
    if let Some([x, y]) = as_floats(f, [a, b]) {
        return Some(f.compare(op, x, y));
    }
    // No float equals this constant, so the nearest one on the proper side can stand for it.
    let (CompareOp::Flt | CompareOp::Fle) = op else { return None };
    let (x, y) = match (f.exprs[a], f.exprs[b]) {
        (Expr::Convert(FloatResize, x, Type::F64), Expr::Const(bound)) => {
            let near = bound.float() as f32;
            (x, f.constant(if f64::from(near) > bound.float() { near.next_down() } else { near }))
        }
        (Expr::Const(bound), Expr::Convert(FloatResize, y, Type::F64)) => {
            let near = bound.float() as f32;
            (f.constant(if f64::from(near) < bound.float() { near.next_up() } else { near }), y)
        }
        _ => return None,
    };
    Some(f.compare(CompareOp::Fle, x, y))
}

/// A `double` has over twice the precision of a `float`, so one operation on floats rounds to the
/// same float by way of either. That must then not be contracted.
pub fn convert(f: &mut Folder, op: Conversion, a: Value, to: Type) -> Option<Value> {
    if (op, to) != (FloatResize, Type::F32) {
        return None;
    }
    Some(match f.exprs[a] {
        Expr::Convert(FloatResize, x, _) => x,
        Expr::Convert(op @ (SintToFloat | UintToFloat), x, _) if f.types[x] == Type::I32 => {
            f.convert(op, x, to)
        }
        Expr::Unary(Sqrt, x) => {
            let [x] = as_floats(f, [x])?;
            f.unary(Sqrt, x)
        }
        Expr::Binary(op, x, y) => {
            let [x, y] = as_floats(f, [x, y])?;
            match op {
                Fadd => f.binary(FaddExact, x, y),
                Fmul => f.binary(FmulExact, x, y),
                Fsub => f.binary(FsubExact, x, y),
                _ => f.binary(op, x, y),
            }
        }
        Expr::Select(condition, x, y) => {
            let [x, y] = as_floats(f, [x, y])?;
            f.select(condition, x, y)
        }
        _ => return None,
    })
}
