//! Identities of pointers, and loads from literals.

use cuda2wasm_ir::{Access, CompareOp, Const, GlobalKind, MemType, Symbol, Type, Value, eval};

use super::folder::Folder;
use super::integer::rejoin;
use crate::analysis::Expr;
use crate::passes::Context;

/// Joins a row's offset with its column's, and constant offsets as an `I32` where they fit.
pub fn add(f: &mut Folder, pointer: Value, bytes: Value) -> Option<Value> {
    if let Expr::PtrAdd(base, rows) = f.exprs[pointer]
        && f.types[bytes] == Type::I32
        && let Some(whole) = rejoin(f, rows, bytes)
    {
        return Some(f.make(Expr::PtrAdd(base, whole)));
    }
    let last = f.exprs.constant(bytes)?;
    let (base, first) = f.exprs.base_and_offset(pointer);
    let sum = i32::try_from(first.checked_add(last.signed())?).ok()?;
    if sum == 0 {
        return Some(base);
    }
    (base != pointer || last.ty() != Type::I32).then(|| displaced(f, base, sum.into()))
}

fn displaced(f: &mut Folder, base: Value, bytes: Const) -> Value {
    let bytes = f.constant(bytes);
    f.make(Expr::PtrAdd(base, bytes))
}

/// `a - b` in bytes, as an `I64`.
pub fn difference(f: &mut Folder, a: Value, b: Value) -> Option<Value> {
    let ((a_base, a_offset), (b_base, b_offset)) =
        (f.exprs.base_and_offset(a), f.exprs.base_and_offset(b));
    match f.exprs[a] {
        _ if a_base == b_base => Some(f.constant(a_offset.wrapping_sub(b_offset))),
        Expr::PtrAdd(base, bytes) if base == b && f.types[bytes] == Type::I64 => Some(bytes),
        _ => None,
    }
}

pub fn compare(f: &mut Folder, op: CompareOp, a: Value, b: Value) -> Option<Value> {
    let ((a_base, a_offset), (b_base, b_offset)) =
        (f.exprs.base_and_offset(a), f.exprs.base_and_offset(b));
    if a_base == b_base {
        // Offsets are signed, and pointers compare as unsigned.
        let [a, b] = [a_offset, b_offset].map(|offset| Const::from(offset ^ i64::MIN));
        return Some(f.constant(eval::compare(op, a, b)));
    }
    let null = Expr::Const(Const::new(Type::Ptr, 0));
    let differ = |a: Value, b: Value| match (f.exprs[f.exprs.base_and_offset(a).0], f.exprs[b]) {
        (Expr::SlotAddr(_) | Expr::GlobalAddr(_) | Expr::FuncAddr(_), other) if other == null => {
            true
        }
        (Expr::SlotAddr(_), Expr::SlotAddr(_)) => a_offset == 0 && b_offset == 0,
        _ => false,
    };
    (matches!(op, CompareOp::Eq | CompareOp::Ne) && (differ(a, b) || differ(b, a)))
        .then(|| f.constant(op == CompareOp::Ne))
}

/// What a load gives, if it reads a known place in a literal.
pub fn literal(f: &mut Folder, pointer: Value, access: Access, context: &Context) -> Option<Value> {
    let (base, offset) = f.exprs.base_and_offset(pointer);
    let Expr::GlobalAddr(id) = f.exprs[base] else { return None };
    let (global, start) = (context.globals.get(id)?, u32::try_from(offset).ok()?);
    let end = start.checked_add(access.ty.size())?;
    if global.kind != GlobalKind::Literal || access.volatile || end > global.size {
        return None;
    }
    if let Some(stored) = global.relocations.iter().find(|r| r.offset < end && start < r.offset + 8)
    {
        if (stored.offset, access.ty) != (start, MemType::Ptr) {
            return None;
        }
        let addend = i32::try_from(stored.addend).ok()?;
        let target = f.make(match stored.target {
            Symbol::Global(global) => Expr::GlobalAddr(global),
            Symbol::Function(function) => Expr::FuncAddr(function),
        });
        return Some(displaced(f, target, addend.into()));
    }
    let byte = |at: u32| u64::from(global.init.get(at as usize).copied().unwrap_or(0));
    let bits = (start..end).rev().fold(0, |bits, at| bits << 8 | byte(at));
    let bits = match access.ty {
        MemType::S8 => bits as i8 as u64,
        MemType::S16 => bits as i16 as u64,
        _ => bits,
    };
    Some(f.int(access.ty.value_type(), bits))
}
