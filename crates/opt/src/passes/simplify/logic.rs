//! Identities of conditions, integer comparisons and selects.

use cuda2wasm_ir::BinaryOp::{self, Add, And, Or, Sub, Xor};
use cuda2wasm_ir::CompareOp::{self, *};
use cuda2wasm_ir::UnaryOp::Not;
use cuda2wasm_ir::{Const, Conversion, Type, Value, eval};

use super::folder::Folder;
use super::integer::low_halves;
use crate::analysis::Expr;

/// The comparison that holds just where this one does not.
pub fn opposite(expr: Expr) -> Option<Expr> {
    let Expr::Compare(op, a, b) = expr else { return None };
    Some(match op {
        Eq => Expr::Compare(Ne, a, b),
        Ne => Expr::Compare(Eq, a, b),
        Feq => Expr::Compare(Fne, a, b),
        Fne => Expr::Compare(Feq, a, b),
        Slt => Expr::Compare(Sle, b, a),
        Sle => Expr::Compare(Slt, b, a),
        Ult => Expr::Compare(Ule, b, a),
        Ule => Expr::Compare(Ult, b, a),
        Flt | Fle => return None,
    })
}

fn are_opposite(f: &Folder, a: Value, b: Value) -> bool {
    let (x, y) = (f.exprs[a], f.exprs[b]);
    x == Expr::Unary(Not, b) || y == Expr::Unary(Not, a) || opposite(x) == Some(y)
}

pub fn not(f: &mut Folder, a: Value) -> Option<Value> {
    let inverts_freely = |value| {
        let expr = f.exprs[value];
        matches!(expr, Expr::Unary(Not, _) | Expr::Binary(And | Or, ..)) || opposite(expr).is_some()
    };
    let (op, x, y) = match f.exprs[a] {
        Expr::Unary(Not, x) => return Some(x),
        _ if f.types[a] != Type::Bool => return None,
        // A conjunction is what a back end can narrow a range of threads by.
        Expr::Binary(Or, x, y) => (And, x, y),
        Expr::Binary(And, x, y) if inverts_freely(x) && inverts_freely(y) => (Or, x, y),
        expr => return Some(f.make(opposite(expr)?)),
    };
    let [x, y] = [x, y].map(|side| f.unary(Not, side));
    Some(f.binary(op, x, y))
}

/// `And`, `Or` or `Xor` of conditions.
pub fn binary(f: &mut Folder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let constant = f.exprs.constant(b).map(|value| value.bits() != 0);
    Some(match (op, constant) {
        (And, Some(true)) | (Or | Xor, Some(false)) => a,
        (And | Or, Some(_)) => b,
        (Xor, Some(true)) => f.unary(Not, a),
        (Xor, _) if a == b => f.constant(false),
        _ if a == b => a,
        _ if are_opposite(f, a, b) => f.constant(op != And),
        (Xor, _) => return None,
        _ => absorb(f, op, a, b).or_else(|| absorb(f, op, b, a))?,
    })
}

/// `a op b`, where `b` combines `a` or its opposite with something else.
fn absorb(f: &mut Folder, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let Expr::Binary(inner @ (And | Or), x, y) = f.exprs[b] else { return None };
    if x == a || y == a {
        return Some(if inner == op { b } else { a });
    }
    let (_, rest) = [(x, y), (y, x)].into_iter().find(|&(side, _)| are_opposite(f, a, side))?;
    Some(if inner == op { f.constant(op == Or) } else { f.binary(op, a, rest) })
}

/// A value that is one constant if a condition holds, and otherwise another.
fn two_valued(f: &Folder, value: Value) -> Option<(Value, [Const; 2])> {
    match f.exprs[value] {
        Expr::Convert(Conversion::Zext, condition, Type::I32) => {
            Some((condition, [1.into(), 0.into()]))
        }
        Expr::Select(condition, a, b) => {
            Some((condition, [f.exprs.constant(a)?, f.exprs.constant(b)?]))
        }
        _ => None,
    }
}

/// The conditions that give two `I32`s when extended.
pub fn conditions(f: &mut Folder, values: [Value; 2]) -> Option<[Value; 2]> {
    let is_flag = |&value: &Value| match f.exprs[value] {
        Expr::Convert(Conversion::Zext, _, Type::I32) => true,
        Expr::Const(constant) => constant.ty() == Type::I32 && constant.bits() <= 1,
        _ => false,
    };
    values.iter().all(is_flag).then(|| {
        let zero = f.constant(0);
        values.map(|value| f.compare(Ne, value, zero))
    })
}

/// A comparison of integers.
pub fn compare(f: &mut Folder, op: CompareOp, a: Value, b: Value) -> Option<Value> {
    let (left, right) = (f.exprs.constant(a), f.exprs.constant(b));
    if a == b {
        return Some(f.constant(matches!(op, Eq | Sle | Ule)));
    }
    if matches!(op, Eq | Ne) && left.is_some() {
        return Some(f.compare(op, b, a));
    }
    let outcomes = match (left, right) {
        (Some(left), _) => {
            two_valued(f, b).map(|(c, ks)| (c, ks.map(|k| eval::compare(op, left, k))))
        }
        (_, Some(right)) => {
            two_valued(f, a).map(|(c, ks)| (c, ks.map(|k| eval::compare(op, k, right))))
        }
        _ => None,
    };
    if let Some((condition, outcomes)) = outcomes {
        let [then, otherwise] = outcomes.map(|outcome| f.constant(outcome));
        return Some(f.select(condition, then, otherwise));
    }
    if matches!(op, Eq | Ne)
        && let Some([a, b]) = conditions(f, [a, b])
    {
        let differ = f.binary(Xor, a, b);
        return Some(if op == Ne { differ } else { f.unary(Not, differ) });
    }
    if let Some(holds) = decided_by_range(f, op, a, b) {
        return Some(f.constant(holds));
    }
    if let Some([a, b]) = low_halves(f, [a, b], Conversion::Sext) {
        return Some(f.compare(op, a, b));
    }
    if let Some([a, b]) = low_halves(f, [a, b], Conversion::Zext) {
        return Some(f.compare(unsigned(op), a, b));
    }
    if matches!(op, Eq | Ne) { equality(f, op, a, right?) } else { None }
}

fn unsigned(op: CompareOp) -> CompareOp {
    match op {
        Slt => Ult,
        Sle => Ule,
        _ => op,
    }
}

fn decided_by_range(f: &Folder, op: CompareOp, a: Value, b: Value) -> Option<bool> {
    let range = |value: Value| {
        let (bits, ty) = (f.bits(value), f.types[value]);
        let least = f.exprs.constant(value).map_or(0, Const::bits);
        (op == unsigned(op) || bits.is_non_negative(ty)).then_some((least, bits.ones))
    };
    let ((a_least, a_most), (b_least, b_most)) = (range(a)?, range(b)?);
    match unsigned(op) {
        Eq | Ne => (b_least & !a_most != 0).then_some(op == Ne),
        Ult if a_most < b_least || a_least >= b_most => Some(a_most < b_least),
        Ule if a_most <= b_least || a_least > b_most => Some(a_most <= b_least),
        _ => None,
    }
}

/// `a == constant` or `a != constant`
fn equality(f: &mut Folder, op: CompareOp, a: Value, constant: Const) -> Option<Value> {
    let is_zero = constant.bits() == 0;
    let (x, y) = match (f.exprs[a], f.exprs.with_constant(a)) {
        (Expr::Binary(Sub | Xor, x, y), _) if is_zero => (x, y),
        // The sign of a remainder does not matter to whether it is zero.
        (_, Some((BinaryOp::Srem, x, n))) if is_zero && n.bits().is_power_of_two() => {
            (f.binary_with(And, x, n.bits() - 1), f.constant(constant))
        }
        _ => return None,
    };
    Some(f.compare(op, x, y))
}

pub fn select(f: &mut Folder, condition: Value, a: Value, b: Value) -> Option<Value> {
    let ty = f.types[a];
    Some(match (f.exprs[condition], f.exprs[a], f.exprs[b]) {
        (Expr::Const(holds), ..) => {
            if holds.bits() != 0 {
                a
            } else {
                b
            }
        }
        _ if a == b || f.is_undef(b) => a,
        (_, Expr::Undef(_), _) => b,
        _ if ty == Type::Bool
            && let Some(value) = select_condition(f, condition, a, b) =>
        {
            value
        }
        (Expr::Unary(Not, inverse), ..) => f.select(inverse, b, a),
        (_, Expr::Select(inner, x, y), _)
            if inner == condition || are_opposite(f, inner, condition) =>
        {
            f.select(condition, if inner == condition { x } else { y }, b)
        }
        (_, _, Expr::Select(inner, x, y))
            if inner == condition || are_opposite(f, inner, condition) =>
        {
            f.select(condition, a, if inner == condition { y } else { x })
        }
        (_, Expr::Select(inner, x, y), _) if y == b => {
            let both = f.binary(And, condition, inner);
            f.select(both, x, b)
        }
        // Choosing between a step and zero is one mask, where a blend may be three operations.
        (_, Expr::Binary(op @ (Add | Sub | Or | Xor), x, step), _) if x == b && ty.is_int() => {
            let zero = f.int(ty, 0);
            let step = f.select(condition, step, zero);
            f.binary(op, x, step)
        }
        (Expr::Compare(op @ (Slt | Sle | Ult | Ule), x, y), ..)
            if ty.is_int() && [(a, b), (b, a)].contains(&(x, y)) =>
        {
            use BinaryOp::{Smax, Smin, Umax, Umin};
            let [least, most] = if op == unsigned(op) { [Umin, Umax] } else { [Smin, Smax] };
            f.binary(if x == a { least } else { most }, a, b)
        }
        _ => {
            let [a, b] = conditions(f, [a, b])?;
            let chosen = f.select(condition, a, b);
            f.convert(Conversion::Zext, chosen, ty)
        }
    })
}

/// A select between conditions, of which one is known once it is chosen.
fn select_condition(f: &mut Folder, condition: Value, a: Value, b: Value) -> Option<Value> {
    let known = |value: Value, holds: bool| match f.exprs.constant(value) {
        Some(constant) => Some(constant.bits() != 0),
        None if value == condition => Some(holds),
        None => are_opposite(f, value, condition).then_some(!holds),
    };
    let (op, inverted, other) = match (known(a, true), known(b, false)) {
        (_, Some(false)) => (And, false, a),
        (Some(true), _) => (Or, false, b),
        (Some(false), _) => (And, true, b),
        (_, Some(true)) => (Or, true, a),
        _ => return None,
    };
    let condition = if inverted { f.unary(Not, condition) } else { condition };
    Some(f.binary(op, condition, other))
}
