//! Recovers `a[i]` from `a[(i << 2) >> 2]`.
//!
//! An offset that is a sum of multiples of the element's size gets a twin in elements, part by
//! part and each beside its original, so that what was hoisted out of a loop stays there.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{BinaryOp, Const, Function, Inst, Module, Op, Type, Value};
use cuda2wasm_opt::{Expr, Exprs, Replacements, rewrite};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Build;
use crate::variable::is_access;

/// A larger constant in an offset may have wrapped.
const MAX_CONSTANT: u64 = 1 << 24;

/// A power of two by which the source multiplies whatever it adds to a pointer, in 64 bits.
///
/// Offsets in optimised IR have 32 bits, where `i << 2` may be an index or bytes that wrap on
/// purpose. Only in a file without the second kind can the shift be undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OffsetScale {
    log: u32,
}

impl OffsetScale {
    /// That of a module which the optimiser has not seen yet.
    pub fn of(lowered: &Module) -> Self {
        let mut log = u32::MAX;
        for function in lowered.functions.values() {
            let (exprs, mut factors) = (Exprs::new(function), Factors::default());
            function.body.walk(&mut |inst| match inst.op {
                Op::PtrAdd if exprs.constant(inst.args[1]).is_none() => {
                    let is_wide = function.types[inst.args[1]] == Type::I64;
                    log = log.min(if is_wide { factors.0[inst.args[1]] } else { 0 });
                }
                _ => factors.note(inst, &exprs),
            });
        }
        Self { log }
    }
}

/// For each integer, the power of two that its every term is written as a multiple of.
#[derive(Default)]
struct Factors(SecondaryMap<Value, u32>);

impl Factors {
    fn note(&mut self, inst: &Inst, exprs: &Exprs) {
        let &[result] = &inst.results[..] else { return };
        let small =
            |value: Const| value.ty().is_int() && value.signed().unsigned_abs() <= MAX_CONSTANT;
        self.0[result] = match exprs[result] {
            Expr::Const(value) if small(value) => value.bits().trailing_zeros(),
            Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) | Expr::Select(_, a, b) => {
                self.0[a].min(self.0[b])
            }
            Expr::Binary(BinaryOp::Mul, _, factor) if exprs.constant(factor).is_some() => {
                self.0[factor]
            }
            Expr::Binary(BinaryOp::Shl, _, count) => {
                exprs.constant(count).map(Const::bits).filter(|&count| count < 32).unwrap_or(0)
                    as u32
            }
            _ => 0,
        };
    }
}

pub fn run(function: &mut Function, scale: OffsetScale) {
    let (exprs, mut factors) = (Exprs::new(function), Factors::default());
    let (mut indices, mut pending) = (FxHashMap::default(), Vec::new());
    function.body.walk(&mut |inst| {
        factors.note(inst, &exprs);
        if is_access(inst.op)
            && let Some((BinaryOp::Sshr, offset, log)) = exprs.with_constant(inst.args[0])
            && let log = log.bits() as u32
            && log <= scale.log.min(factors.0[offset])
        {
            indices.insert(inst.args[0], (offset, log));
            pending.push((offset, log));
        }
    });
    let mut wanted = FxHashSet::default();
    while let Some((value, log)) = pending.pop() {
        if wanted.insert((value, log))
            && let Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) | Expr::Select(_, a, b) =
                exprs[value]
        {
            pending.extend([(a, log), (b, log)]);
        }
    }

    let (mut twins, mut replaced) = (FxHashMap::default(), Replacements::default());
    rewrite(&mut function.body, &mut function.types, &mut |b, inst| {
        let result = inst.results.first().copied();
        b.insts.push(inst);
        let Some(value) = result else { return };
        if let Some(offset) = indices.get(&value) {
            replaced.insert(value, twins[offset]);
        }
        for log in (1..=4).filter(|&log| wanted.contains(&(value, log))) {
            let twin_of = |part: Value| twins[&(part, log)];
            let twin = match exprs[value] {
                Expr::Select(condition, x, y) => b.select(condition, twin_of(x), twin_of(y)),
                Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), x, y) => {
                    b.binary(op, twin_of(x), twin_of(y))
                }
                Expr::Binary(BinaryOp::Shl, x, _) => {
                    b.with(BinaryOp::Shl, x, (factors.0[value] - log).into())
                }
                Expr::Binary(op, x, factor) => {
                    let factor = b.with(BinaryOp::Sshr, factor, log.into());
                    b.binary(op, x, factor)
                }
                _ => b.with(BinaryOp::Sshr, value, log.into()),
            };
            twins.insert((value, log), twin);
        }
    });
    replaced.apply(function);
}
