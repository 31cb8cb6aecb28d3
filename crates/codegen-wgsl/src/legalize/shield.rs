//! Hides from the driver the float operands that it would otherwise reason about.
//!
//! WGSL lets a driver treat floats as real numbers. That is harmless to most arithmetic, but it
//! ruins sums that cancel on purpose, operations that must round on their own, and whatever
//! depends on NaN, infinity or the sign of zero.

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::BinaryOp::{Fadd, FaddExact, Fdiv, Fmul, FmulExact, Fsub, FsubExact};
use cuda2wasm_ir::{Conversion, Function, GlobalId, Inst, Op, Special, Type, UnaryOp, Value};
use cuda2wasm_opt::{Expr, Exprs, rewrite};
use smallvec::{SmallVec, smallvec};

use crate::form::Doubles;
use crate::support::Routine;
use crate::variable::accessed;

/// How many sums deep to look for a term that cancels.
const DEPTH: u32 = 3;

pub fn run(function: &mut Function, contract: bool, doubles: Doubles) {
    let (exprs, delicate, loaded) = (Exprs::new(function), EntitySet::new(), SecondaryMap::new());
    let mut judge = Judge { exprs, contract, delicate, loaded, given: EntitySet::new() };
    let routine_for = |ty| match (ty, doubles) {
        (Type::F32, _) => Some(Routine::Opaque),
        (Type::F64, Doubles::Native) => Some(Routine::DoubleOpaque),
        _ => None,
    };
    rewrite(&mut function.body, &mut function.types, &mut |b, mut inst| {
        let hidden = judge.operands_to_hide(&inst);
        for (arg, _) in inst.args.iter_mut().zip(hidden).filter(|&(_, hidden)| hidden) {
            if let Some(routine) = routine_for(b.types[*arg]) {
                *arg = routine.value(b, &[*arg], b.types[*arg]);
            }
        }
        if judge.may_be_known(&inst)
            && let result = inst.result()
            && let Some(routine) = routine_for(b.types[result])
        {
            let plain = b.value(inst.op, &inst.args, b.types[result]);
            inst = Inst::new(routine.op(), &[plain], &[result], inst.span);
        }
        b.insts.push(inst);
    });
}

struct Judge {
    exprs: Exprs,
    contract: bool,
    /// Sums that cancel, and so hold a rounding error that later arithmetic must not undo.
    delicate: EntitySet<Value>,
    /// The variable that each value was loaded from.
    loaded: SecondaryMap<Value, Option<GlobalId>>,
    /// The numbers that depend on memory or on the block, of which a driver knows little.
    given: EntitySet<Value>,
}

impl Judge {
    /// Takes the instructions in order, and says for each of their operands whether to hide it.
    fn operands_to_hide(&mut self, inst: &Inst) -> SmallVec<[bool; 4]> {
        let args = inst.args.iter().copied();
        if matches!(inst.op, Op::Load(_) | Op::Special(Special::BlockIdx(_)))
            || !matches!(inst.op, Op::Compare(_))
                && inst.args.iter().any(|&arg| self.given.contains(arg))
        {
            self.given.extend(inst.results.iter().copied());
        }
        match inst.op {
            Op::Binary(Fadd | Fsub | Fmul | Fdiv | FaddExact | FsubExact | FmulExact)
            | Op::MulAdd
            | Op::Fma => {
                let cancels = self.cancels(inst.result());
                let mut hidden: SmallVec<_> =
                    args.map(|arg| self.must_hide(arg, inst.op, cancels)).collect();
                hidden[1] |= matches!(inst.op, Op::Binary(Fsub | FsubExact | Fdiv))
                    && self.may_prove_equal(inst.args[0], inst.args[1]);
                self.delicate.extend(cancels.then_some(inst.result()));
                hidden
            }
            // A driver that peels a turn off sees what a loop starts with.
            Op::Loop => args.map(|arg| self.is_zero(arg)).collect(),
            Op::Load(_) => {
                self.loaded[inst.result()] = accessed(inst, &self.exprs);
                smallvec![]
            }
            _ => smallvec![],
        }
    }

    /// Whether a driver may find that an integer, which becomes a float here, is zero. It knows the
    /// block's shape, and takes a product with a comparison for a choice.
    fn may_be_known(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Convert(Conversion::SintToFloat | Conversion::UintToFloat))
            && !(self.contract && self.given.contains(inst.args[0]))
    }

    fn is_zero(&self, value: Value) -> bool {
        self.exprs.constant(value).is_some_and(|it| it.ty().is_float() && it.float() == 0.0)
    }

    /// Whether a driver may find two values to be one, and then take `a - b` for 0 and `a / b` for
    /// 1. It can see through branches and loops to the loads, but never equates two variables.
    fn may_prove_equal(&self, a: Value, b: Value) -> bool {
        let [x, y] = [a, b].map(|value| match self.exprs[value] {
            Expr::Convert(Conversion::Bitcast, bits, _) => bits,
            _ => value,
        });
        let is_merged = |value| matches!(self.exprs[value], Expr::Opaque | Expr::Select(..));
        let are_apart = self.loaded[x].zip(self.loaded[y]).is_some_and(|(x, y)| x != y);
        a == b || is_merged(x) && is_merged(y) && !are_apart
    }

    fn unsigned(&self, value: Value) -> Value {
        if let Expr::Unary(UnaryOp::Fneg, inner) = self.exprs[value] { inner } else { value }
    }

    /// What a sum adds. A product that it fuses stands for itself, and is left out.
    fn terms(&self, value: Value) -> SmallVec<[Value; 2]> {
        match self.exprs[self.unsigned(value)] {
            Expr::Binary(Fadd | Fsub | FaddExact | FsubExact, a, b) => {
                smallvec![self.unsigned(a), self.unsigned(b)]
            }
            Expr::MulAdd(.., c) | Expr::Fma(.., c) => smallvec![self.unsigned(c)],
            _ => smallvec![],
        }
    }

    fn collect_terms(&self, value: Value, depth: u32, found: &mut SmallVec<[Value; 16]>) {
        found.push(value);
        if depth > 0 {
            self.terms(value)
                .into_iter()
                .for_each(|term| self.collect_terms(term, depth - 1, found));
        }
    }

    /// Whether the two sides of a sum share a term, or each have a constant one. A fused product
    /// cancels against the same product, rounded, and in the remainder of a division.
    fn cancels(&self, sum: Value) -> bool {
        if let Expr::MulAdd(a, b, c) | Expr::Fma(a, b, c) = self.exprs[sum] {
            let factors = [a, b].map(|factor| self.unsigned(factor));
            let term = self.unsigned(c);
            let is_quotient_of_term =
                |factor| matches!(self.exprs[factor], Expr::Binary(Fdiv, x, _) if x == term);
            return match self.exprs[term] {
                Expr::Binary(Fmul | FmulExact, x, y) => factors == [x, y] || factors == [y, x],
                _ => factors.into_iter().any(is_quotient_of_term),
            };
        }
        let &[a, b] = &self.terms(sum)[..] else { return false };
        let [mut left, mut right] = [smallvec![], smallvec![]];
        self.collect_terms(a, DEPTH, &mut left);
        self.collect_terms(b, DEPTH, &mut right);
        let has_constant =
            |terms: &[Value]| terms.iter().any(|&term| self.exprs.constant(term).is_some());
        left.iter().any(|term| right.contains(term)) || has_constant(&left) && has_constant(&right)
    }

    fn must_hide(&self, operand: Value, user: Op, cancels: bool) -> bool {
        let operand = self.unsigned(operand);
        let is_strict = cancels
            || !self.contract
            || matches!(user, Op::Binary(FaddExact | FsubExact | FmulExact));
        match self.exprs[operand] {
            Expr::Const(value) => value.float() == 0.0 || user == Op::Binary(Fdiv),
            Expr::Binary(FaddExact | FsubExact | FmulExact, ..) => true,
            Expr::Binary(Fadd | Fsub | Fmul | Fdiv, ..) | Expr::MulAdd(..) | Expr::Fma(..) => {
                is_strict || self.delicate.contains(operand)
            }
            _ => false,
        }
    }
}
