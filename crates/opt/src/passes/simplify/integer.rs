//! Identities of integer arithmetic and of conversions between integers.

use cuda2wasm_ir::BinaryOp::{self, *};
use cuda2wasm_ir::{Const, Conversion, MemType, Type, UnaryOp, Value, eval};

use super::folder::Folder;
use crate::analysis::Expr;

pub fn binary(f: &mut Folder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let ty = f.types[a];
    if f.is_undef(a) || f.is_undef(b) {
        // Zero is as good as any value, and lets the set fields of a struct be joined.
        let [a, b] = [a, b].map(|value| if f.is_undef(value) { f.int(ty, 0) } else { value });
        return Some(f.binary(op, a, b));
    }
    let by_constant = |f: &mut Folder| {
        let constant = f.exprs.constant(b)?;
        with_constant(f, op, a, constant).or_else(|| nested_constants(f, op, a, constant))
    };
    by_constant(f).or_else(|| by_range(f, op, a, b)).or_else(|| by_shape(f, op, a, b))
}

fn with_constant(f: &mut Folder, op: BinaryOp, a: Value, constant: Const) -> Option<Value> {
    let (ty, bits, ones) = (constant.ty(), constant.bits(), f.bits(a).ones);
    let log = bits.is_power_of_two().then(|| u64::from(bits.ilog2()));
    Some(match (op, constant.signed()) {
        (Add | Sub | Or | Xor | Shl | Sshr | Ushr | Umax, 0) | (Mul | Sdiv | Udiv, 1) => a,
        (Srem, 1) => f.int(ty, 0),
        (Or, _) if ones & !bits == 0 => f.constant(constant),
        (And, _) if ones & !bits == 0 => a,
        (Urem, _) if ones < bits => a,
        (Umin, _) if ones <= bits => a,
        (Xor, -1) => f.unary(UnaryOp::Not, a),
        (Mul, -1) => {
            let zero = f.int(ty, 0);
            f.binary(Sub, zero, a)
        }
        (Sub, _) => f.binary_with(Add, a, bits.wrapping_neg()),
        (Mul, _) => f.binary_with(Shl, a, log?),
        (Udiv, _) => f.binary_with(Ushr, a, log?),
        (Urem, _) if log.is_some() => f.binary_with(And, a, bits - 1),
        // Exact, as in the difference of two pointers.
        (Sdiv, 2..) if log? <= ones.trailing_zeros().into() => f.binary_with(Sshr, a, log?),
        (And | Ushr, _) => {
            // One side of an `Or` may have no bit that counts.
            let kept = if op == And { bits } else { u64::MAX.unbounded_shl(bits as u32) };
            let other = without_side(f, a, kept)?;
            f.binary_with(op, other, bits)
        }
        _ => return None,
    })
}

/// The side of an `Or` that alone decides the bits in `mask`.
fn without_side(f: &Folder, value: Value, mask: u64) -> Option<Value> {
    let Expr::Binary(Or, a, b) = f.exprs[value] else { return None };
    [(a, b), (b, a)]
        .into_iter()
        .find(|&(_, other)| f.bits(other).ones & mask == 0)
        .map(|pair| pair.0)
}

/// `op(inner(x, first), second)`
fn nested_constants(f: &mut Folder, op: BinaryOp, a: Value, second: Const) -> Option<Value> {
    let (inner, x, first) = f.exprs.with_constant(a)?;
    let (ty, width) = (second.ty(), u64::from(second.ty().bits()));
    let (m, n) = (first.bits(), second.bits());
    let all = Const::new(ty, u64::MAX).bits();
    let (op, bits) = match (inner, op) {
        (Add | Mul | And | Or | Xor | Smin | Smax | Umin | Umax, _) if inner == op => {
            (op, eval::binary(op, first, second).bits())
        }

        (Shl, Mul) => (Mul, eval::binary(Shl, second, first).bits()),
        (And, Shl)
            if let Some((Ushr | Sshr, y, count)) = f.exprs.with_constant(x)
                && count == second =>
        {
            return Some(f.binary_with(And, y, eval::binary(Shl, first, second).bits()));
        }
        _ if m >= width || n >= width => return None,
        (Shl | Sshr | Ushr, _) if inner == op => (op, m + n),
        (Ushr | Sshr, Shl) if m == n => (And, all << n),
        (Shl, Ushr) if m == n => (And, all >> n),
        (Shl, Ushr) if f.bits(x).ones <= all >> m => {
            if m < n {
                (Ushr, n - m)
            } else {
                (Shl, m - n)
            }
        }
        (Shl, Sshr) if m >= n && u64::from(f.bits(x).sign_copies) >= m => (Shl, m - n),
        _ => return None,
    };
    Some(f.binary_with(op, x, bits))
}

/// Unsigned and narrow operations are cheaper, and show more of their result's range.
fn by_range(f: &mut Folder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let ty = f.types[a];
    let [a_is_natural, b_is_natural] = [a, b].map(|value| f.bits(value).is_non_negative(ty));
    let divisor = f.exprs.constant(b).map_or(0, Const::signed);
    match op {
        Sshr if a_is_natural => Some(f.binary(Ushr, a, b)),
        Sdiv if a_is_natural && b_is_natural => Some(f.binary(Udiv, a, b)),
        Srem if a_is_natural && b_is_natural => Some(f.binary(Urem, a, b)),
        Smax if a_is_natural && f.bits(b).ones == 0 => Some(a),
        // Division by zero, and of the least number by -1, depend on the width.
        Sdiv | Udiv if divisor <= 0 => None,
        Sdiv | Srem | Smin | Smax => narrowed(f, op, a, b, Conversion::Sext),
        Udiv | Urem | Umin | Umax => narrowed(f, op, a, b, Conversion::Zext),
        _ => None,
    }
}

fn narrowed(f: &mut Folder, op: BinaryOp, a: Value, b: Value, by: Conversion) -> Option<Value> {
    let [a, b] = low_halves(f, [a, b], by)?;
    let narrow = f.binary(op, a, b);
    Some(f.convert(by, narrow, Type::I64))
}

/// The `I32`s that give two `I64`s when extended `by` one conversion.
pub fn low_halves(f: &mut Folder, values: [Value; 2], by: Conversion) -> Option<[Value; 2]> {
    let fits = |&value: &Value| {
        let bits = f.bits(value);
        let fits =
            if by == Conversion::Sext { bits.sign_copies >= 32 } else { bits.ones >> 32 == 0 };
        fits && f.types[value] == Type::I64
    };
    values.iter().all(fits).then(|| values.map(|v| f.convert(Conversion::Wrap, v, Type::I32)))
}

fn by_shape(f: &mut Folder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    use Expr::{Binary, Convert};
    let ty = f.types[a];
    Some(match (op, f.exprs[a], f.exprs[b]) {
        (And | Or | Smin | Smax | Umin | Umax, ..) if a == b => a,
        (Sub | Xor, ..) if a == b => f.int(ty, 0),
        (Add, ..) if let Some(whole) = rejoin(f, a, b).or_else(|| rejoin(f, b, a)) => whole,
        (Add, Binary(Sub, x, y), _) if y == b => x,
        (Add, _, Binary(Sub, x, y)) if y == a => x,
        (Add | Sub, _, Binary(Sub, zero, y)) if f.bits(zero).ones == 0 => {
            f.binary(if op == Add { Sub } else { Add }, a, y)
        }
        (Sub, Binary(Add, x, y), _) | (Sub, Binary(Add, y, x), _) if y == b => x,
        (Sub, _, _) if let Some(remainder) = remainder(f, a, b) => remainder,
        (Sub, Convert(Conversion::PtrToInt, p, _), Convert(Conversion::PtrToInt, q, _)) => {
            super::pointer::difference(f, p, q)?
        }
        (Or, Binary(And, x, m), Binary(And, y, n)) if x == y && f.exprs.constant(m).is_some() => {
            let mask = f.exprs.constant(n).map(|_| f.binary(Or, m, n))?;
            f.binary(And, x, mask)
        }
        (And | Or | Xor, ..) if ty == Type::I32 => {
            let [a, b] = super::logic::conditions(f, [a, b])?;
            let both = f.binary(op, a, b);
            f.convert(Conversion::Zext, both, ty)
        }
        _ => return None,
    })
}

/// A value as another one times a constant, which may be 1.
fn scaled(f: &Folder, value: Value) -> (Value, u64) {
    match f.exprs.with_constant(value) {
        Some((Mul, x, factor)) => (x, factor.bits()),
        Some((Shl, x, count)) => {
            let product = f.exprs.with_constant(x).filter(|product| product.0 == Mul);
            let (x, factor) = product.map_or((x, 1), |(_, x, factor)| (x, factor.bits()));
            (x, factor.unbounded_shl(count.bits() as u32))
        }
        _ => (value, 1),
    }
}

/// `x / n * n * k + x % n * k` is `x * k`, as when an index is split into a row and a column.
pub fn rejoin(f: &mut Folder, rows: Value, columns: Value) -> Option<Value> {
    let (remainder, scale) = scaled(f, columns);
    let Expr::Binary(op @ (Srem | Urem | And), x, n) = f.exprs[remainder] else { return None };
    let (quotient, row_scale) = scaled(f, rows);
    let divided = Expr::Binary(if op == Srem { Sdiv } else { Udiv }, x, n);
    let fits = match (op, f.exprs.constant(n), f.exprs.with_constant(quotient)) {
        (And, Some(mask), Some((And, y, rest))) => {
            y == x && row_scale == scale && rest == eval::unary(UnaryOp::Not, mask)
        }
        (And, Some(mask), Some((Ushr | Sshr, y, count))) => {
            let period = 1u64.checked_shl(count.bits() as u32)?;
            y == x && mask.bits() == period - 1 && row_scale == scale.wrapping_mul(period)
        }
        (And, ..) => false,
        (_, Some(n), _) => {
            f.exprs[quotient] == divided && row_scale == scale.wrapping_mul(n.bits())
        }
        (_, None, _) => {
            let Expr::Binary(Mul, a, b) = f.exprs[quotient] else { return None };
            row_scale == scale && [(f.exprs[a], b), (f.exprs[b], a)].contains(&(divided, n))
        }
    };
    fits.then(|| f.binary_with(Mul, x, scale))
}

/// What a value was before it was cut to the width at which it is being stored.
pub fn before_truncation(f: &Folder, value: Value, ty: MemType) -> Option<Value> {
    let unused = 32u64.checked_sub((8 * ty.size()).into()).filter(|&bits| bits > 0)?;
    match f.exprs.with_constant(value)? {
        (And, x, mask) if !mask.bits() & u64::from(u32::MAX) >> unused == 0 => Some(x),
        (Sshr, raised, count) if count.bits() <= unused => f
            .exprs
            .with_constant(raised)
            .filter(|shift| (shift.0, shift.2) == (Shl, count))
            .map(|shift| shift.1),
        _ => None,
    }
}

/// `a - a / n * n`
fn remainder(f: &mut Folder, a: Value, product: Value) -> Option<Value> {
    if let Some((And, x, mask)) = f.exprs.with_constant(product) {
        return (x == a).then(|| f.binary_with(And, a, !mask.bits()));
    }
    let Expr::Binary(Mul, x, y) = f.exprs[product] else { return None };
    [(x, y), (y, x)].into_iter().find_map(|(quotient, n)| match f.exprs[quotient] {
        Expr::Binary(op @ (Sdiv | Udiv), dividend, divisor) if (dividend, divisor) == (a, n) => {
            Some(f.binary(if op == Sdiv { Srem } else { Urem }, a, n))
        }
        _ => None,
    })
}

pub fn convert(f: &mut Folder, op: Conversion, a: Value, to: Type) -> Option<Value> {
    use Conversion::*;
    let from = f.types[a];
    Some(match (op, f.exprs[a]) {
        (Wrap, Expr::Convert(Zext | Sext, x, _))
        | (Bitcast, Expr::Convert(Bitcast, x, _))
        | (PtrToInt, Expr::Convert(IntToPtr, x, _))
        | (IntToPtr, Expr::Convert(PtrToInt, x, _)) => x,
        (Zext, Expr::Convert(Wrap, x, _)) if f.bits(x).ones >> 32 == 0 => x,
        (Sext, Expr::Convert(Wrap, x, _)) if f.bits(x).sign_copies >= 32 => x,
        (Wrap, _) => {
            let low = without_side(f, a, u32::MAX.into())?;
            f.convert(Wrap, low, to)
        }
        (Sext, _) if f.bits(a).is_non_negative(from) => f.convert(Zext, a, to),
        // Targets convert signed and narrow integers fastest.
        (UintToFloat, _) if f.bits(a).is_non_negative(from) => f.convert(SintToFloat, a, to),
        (SintToFloat, _) if let Some([low, _]) = low_halves(f, [a, a], Sext) => {
            f.convert(op, low, to)
        }
        (SintToFloat, Expr::Convert(Zext, x, Type::I64)) => f.convert(UintToFloat, x, to),
        _ => return None,
    })
}
