//! The built-in operators and conversions on scalars, as IR operations.

use cuda2wasm_ir::{self as ir, BinaryOp, CompareOp, Conversion, Op, UnaryOp};

use super::build::Build;
use super::tree::{Expr, ExprKind};
use super::types::{Arithmetic, Kind, Type};
use super::{conversion, init};
use crate::error::Result;
use crate::preprocess::Punct;

/// Converts a scalar prvalue to any scalar type that a cast could.
pub fn convert<'a>(b: Build<'a>, value: &'a Expr<'a>, to: Type<'a>) -> &'a Expr<'a> {
    use ir::Type::{Bool, F32, F64, I32, I64, Ptr};
    let to = to.unqualified();
    let (Some(source), Some(target)) = (value.ty.value_type(), to.value_type()) else {
        return value;
    };
    let step = |conversion, ty| b.op(Op::Convert(conversion), &[value], ty);
    let facts = |ty: Type| ty.representation().unwrap_or(Arithmetic::UnsignedLong).facts();
    let (from, wanted) = (facts(value.ty), facts(to));
    let is_narrow = target == I32 && wanted.size < 4;
    match (source, target) {
        (Bool, Bool) => b.retype(value, to),
        (_, Bool) => {
            let op = if source.is_float() { CompareOp::Fne } else { CompareOp::Ne };
            b.op(Op::Compare(op), &[value, b.integer(value.ty, 0)], to)
        }
        (Bool, I32) => step(Conversion::Zext, to),
        (Bool, _) => convert(b, step(Conversion::Zext, Type::INT), to),
        (Ptr, Ptr) => b.retype(value, to),
        (Ptr, _) => convert(b, step(Conversion::PtrToInt, Type::SIZE), to),
        (I64, Ptr) => step(Conversion::IntToPtr, to),
        (_, Ptr) => convert(b, convert(b, value, Type::LONG), to),
        (F32, F64) | (F64, F32) => step(Conversion::FloatResize, to),
        (I32 | I64, F32 | F64) if from.signed => step(Conversion::SintToFloat, to),
        (I32 | I64, F32 | F64) => step(Conversion::UintToFloat, to),
        // As on a GPU, a float saturates to 32 bits and is then cut down to a narrower type.
        (F32 | F64, I32) if is_narrow => {
            let word = if wanted.signed { Arithmetic::Int } else { Arithmetic::Unsigned };
            convert(b, convert(b, value, word.into()), to)
        }
        (F32 | F64, I32 | I64) if wanted.signed => step(Conversion::FloatToSint, to),
        (F32 | F64, I32 | I64) => step(Conversion::FloatToUint, to),
        (I32, I64) => step(if from.signed { Conversion::Sext } else { Conversion::Zext }, to),
        (I64, I32) => convert(b, step(Conversion::Wrap, Type::INT), to),
        (I32, I32) if is_narrow => {
            let fits = if from.signed == wanted.signed {
                from.size <= wanted.size
            } else {
                wanted.signed && from.size < wanted.size
            };
            let with = |op, value, operand: i128| {
                b.op(Op::Binary(op), &[value, b.integer(Type::INT, operand)], to)
            };
            let spare = i128::from(32 - 8 * wanted.size);
            match (fits, wanted.signed) {
                (true, _) => b.retype(value, to),
                (_, true) => with(BinaryOp::Sshr, with(BinaryOp::Shl, value, spare), spare),
                (_, false) => with(BinaryOp::And, value, 0xffff_ffff >> spare),
            }
        }
        _ => b.retype(value, to),
    }
}

/// The value of an operand of a built-in operator. A bit-field that fits an `int` becomes one.
pub fn operand_value<'a>(b: Build<'a>, operand: &'a Expr<'a>) -> Result<&'a Expr<'a>> {
    let value = b.value(operand)?;
    let is_small = matches!(operand.kind, ExprKind::BitField { width: ..32, .. })
        && matches!(operand.ty.kind, Kind::Arithmetic(_));
    Ok(if is_small { convert(b, value, Type::INT) } else { value })
}

/// The type that the usual arithmetic conversions bring two promoted types to.
pub fn common_type(left: Arithmetic, right: Arithmetic) -> Arithmetic {
    let key = |ty: Arithmetic| (ty.facts().rank, !ty.facts().signed);
    let (lower, higher) = if key(left) < key(right) { (left, right) } else { (right, left) };
    match (higher, lower) {
        (Arithmetic::LongLong, Arithmetic::UnsignedLong) => Arithmetic::UnsignedLongLong,
        _ => higher,
    }
}

/// The type to which two pointers, or a pointer and a null, both convert.
pub fn common_pointer<'a>(
    b: Build<'a>,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<Type<'a>>> {
    let quals = [left, right]
        .into_iter()
        .filter_map(|one| one.ty.pointee())
        .fold(Default::default(), |quals, pointee: Type| pointee.quals.with(quals));
    for candidate in [left.ty, right.ty] {
        let candidate = match candidate.kind {
            Kind::Pointer(pointee) => pointee.qualified(quals).pointer(b.cx),
            Kind::MemberPointer(_) | Kind::Nullptr => candidate,
            _ => continue,
        };
        let converts = |one| Ok(conversion::standard(b.cx, one, candidate)?.is_some());
        if converts(left)? && converts(right)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// `+`, `-` or `~` on a prvalue, if it is defined.
pub fn unary<'a>(b: Build<'a>, op: Punct, value: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
    if op == Punct::Plus && value.ty.pointee().is_some() {
        return Some(value);
    }
    let promoted = value.ty.promoted()?;
    let (value, ty) = (convert(b, value, promoted.into()), promoted.into());
    Some(match (op, promoted.is_float()) {
        (Punct::Plus, _) => value,
        (Punct::Minus, true) => b.op(Op::Unary(UnaryOp::Fneg), &[value], ty),
        (Punct::Minus, false) => b.binary(BinaryOp::Sub, b.integer(ty, 0), value),
        (Punct::Tilde, false) => b.op(Op::Unary(UnaryOp::Not), &[value], ty),
        _ => return None,
    })
}

/// The operation for signed, unsigned and floating-point operands.
fn operations(op: Punct) -> Option<(BinaryOp, BinaryOp, Option<BinaryOp>)> {
    use BinaryOp::*;
    Some(match op {
        Punct::Plus => (Add, Add, Some(Fadd)),
        Punct::Minus => (Sub, Sub, Some(Fsub)),
        Punct::Star => (Mul, Mul, Some(Fmul)),
        Punct::Slash => (Sdiv, Udiv, Some(Fdiv)),
        Punct::Percent => (Srem, Urem, None),
        Punct::Amp => (And, And, None),
        Punct::Pipe => (Or, Or, None),
        Punct::Caret => (Xor, Xor, None),
        Punct::Shl => (Shl, Shl, None),
        Punct::Shr => (Sshr, Ushr, None),
        _ => return None,
    })
}

/// The comparison for signed, unsigned and floating-point operands.
fn comparisons(op: Punct) -> Option<[CompareOp; 3]> {
    use CompareOp::*;
    Some(match op {
        Punct::EqEq => [Eq, Eq, Feq],
        Punct::Ne => [Ne, Ne, Fne],
        Punct::Lt | Punct::Gt => [Slt, Ult, Flt],
        Punct::Le | Punct::Ge => [Sle, Ule, Fle],
        _ => return None,
    })
}

/// An arithmetic, bitwise or comparison operator on two prvalues, if it is defined for them.
pub fn binary<'a>(
    b: Build<'a>,
    op: Punct,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    if let Some(comparisons) = comparisons(op) {
        return compare(b, op, comparisons, left, right);
    }
    let (Some(left_type), Some(right_type)) = (left.ty.promoted(), right.ty.promoted()) else {
        return pointer_arithmetic(b, op, left, right);
    };
    let Some((signed, unsigned, float)) = operations(op) else { return Ok(None) };
    let common = common_type(left_type, right_type);
    let ty = if matches!(op, Punct::Shl | Punct::Shr) { left_type } else { common };
    let integer = if ty.facts().signed { signed } else { unsigned };
    let chosen = if common.is_float() { float } else { Some(integer) };
    Ok(chosen.map(|op| b.binary(op, convert(b, left, ty.into()), convert(b, right, ty.into()))))
}

fn compare<'a>(
    b: Build<'a>,
    op: Punct,
    [signed, unsigned, float]: [CompareOp; 3],
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    let same_enum =
        left.ty.representation().filter(|_| left.ty == right.ty).map(Arithmetic::promoted);
    let numbers =
        left.ty.promoted().zip(right.ty.promoted()).map(|(left, right)| common_type(left, right));
    let (chosen, left, right) = if let Some(common) = numbers.or(same_enum) {
        let integer = if common.facts().signed { signed } else { unsigned };
        let chosen = if common.is_float() { float } else { integer };
        (chosen, convert(b, left, common.into()), convert(b, right, common.into()))
    } else if let Some(common) = common_pointer(b, left, right)? {
        (unsigned, init::copy(b.cx, common, left.into())?, init::copy(b.cx, common, right.into())?)
    } else {
        return Ok(None);
    };
    let result = |left, right| b.op(Op::Compare(chosen), &[left, right], Type::BOOL);
    match op {
        // The operands change places, and are still evaluated from left to right.
        Punct::Gt | Punct::Ge => b.share(left, |left| Ok(result(right, left))).map(Some),
        _ => Ok(Some(result(left, right))),
    }
}

fn pointer_arithmetic<'a>(
    b: Build<'a>,
    op: Punct,
    left: &'a Expr<'a>,
    right: &'a Expr<'a>,
) -> Result<Option<&'a Expr<'a>>> {
    Ok(Some(match (op, left.ty.pointee(), right.ty.pointee()) {
        (Punct::Plus, Some(_), None) if right.ty.is_integral() => b.advance(left, right)?,
        (Punct::Plus, None, Some(_)) if left.ty.is_integral() => b.advance(right, left)?,
        (Punct::Minus, Some(_), None) if right.ty.is_integral() => {
            let count = convert(b, right, Type::LONG);
            b.advance(left, b.binary(BinaryOp::Sub, b.integer(Type::LONG, 0), count))?
        }
        (Punct::Minus, Some(one), Some(other)) if one.kind == other.kind => {
            let bytes = b.prvalue(ExprKind::Distance(left, right), Type::LONG);
            match b.stride(left.ty)? {
                stride if stride.is_power_of_two() => {
                    b.binary(BinaryOp::Sshr, bytes, b.integer(Type::LONG, stride.ilog2().into()))
                }
                stride => b.binary(BinaryOp::Sdiv, bytes, b.integer(Type::LONG, stride.into())),
            }
        }
        _ => return Ok(None),
    }))
}
