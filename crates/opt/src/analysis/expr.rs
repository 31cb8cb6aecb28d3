//! Pure instructions in a form that patterns can match.

use std::ops::Index;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{
    BinaryOp, CompareOp, Const, Conversion, FuncId, Function, GlobalId, Inst, Op, Slot, Special,
    Type, UnaryOp, Value, Values,
};
use smallvec::smallvec;

use crate::edit::Types;

/// A pure [`Op`] with its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Expr {
    /// A parameter, or the result of an instruction that is not pure.
    #[default]
    Opaque,
    Const(Const),
    Undef(Type),
    Special(Special),
    SlotAddr(Slot),
    GlobalAddr(GlobalId),
    FuncAddr(FuncId),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(CompareOp, Value, Value),
    Convert(Conversion, Value, Type),
    Select(Value, Value, Value),
    MulAdd(Value, Value, Value),
    Fma(Value, Value, Value),
    PtrAdd(Value, Value),
}

impl Expr {
    /// What an instruction computes, if it is pure.
    pub fn of(inst: &Inst, types: &Types) -> Option<Self> {
        Some(match (inst.op, &inst.args[..]) {
            (Op::Const(value), _) => Self::Const(value),
            (Op::Undef, _) => Self::Undef(types[inst.result()]),
            (Op::Special(special), _) => Self::Special(special),
            (Op::SlotAddr(slot), _) => Self::SlotAddr(slot),
            (Op::GlobalAddr(global), _) => Self::GlobalAddr(global),
            (Op::FuncAddr(function), _) => Self::FuncAddr(function),
            (Op::Unary(op), &[a]) => Self::Unary(op, a),
            (Op::Binary(op), &[a, b]) => Self::Binary(op, a, b),
            (Op::Compare(op), &[a, b]) => Self::Compare(op, a, b),
            (Op::Convert(op), &[a]) => Self::Convert(op, a, types[inst.result()]),
            (Op::Select, &[condition, a, b]) => Self::Select(condition, a, b),
            (Op::MulAdd, &[a, b, c]) => Self::MulAdd(a, b, c),
            (Op::Fma, &[a, b, c]) => Self::Fma(a, b, c),
            (Op::PtrAdd, &[pointer, bytes]) => Self::PtrAdd(pointer, bytes),
            _ => return None,
        })
    }

    /// The operation, arguments and result type of the instruction that computes it.
    pub fn parts(self, types: &Types) -> (Op, Values, Type) {
        match self {
            Self::Opaque => unreachable!("no instruction computes an opaque value"),
            Self::Const(value) => (Op::Const(value), smallvec![], value.ty()),
            Self::Undef(ty) => (Op::Undef, smallvec![], ty),
            Self::Special(special) => (Op::Special(special), smallvec![], Special::TYPE),
            Self::SlotAddr(slot) => (Op::SlotAddr(slot), smallvec![], Type::Ptr),
            Self::GlobalAddr(global) => (Op::GlobalAddr(global), smallvec![], Type::Ptr),
            Self::FuncAddr(function) => (Op::FuncAddr(function), smallvec![], Type::Ptr),
            Self::Unary(op, a) => (Op::Unary(op), smallvec![a], types[a]),
            Self::Binary(op, a, b) => (Op::Binary(op), smallvec![a, b], types[a]),
            Self::Compare(op, a, b) => (Op::Compare(op), smallvec![a, b], Type::Bool),
            Self::Convert(op, a, to) => (Op::Convert(op), smallvec![a], to),
            Self::Select(condition, a, b) => (Op::Select, smallvec![condition, a, b], types[a]),
            Self::MulAdd(a, b, c) => (Op::MulAdd, smallvec![a, b, c], types[a]),
            Self::Fma(a, b, c) => (Op::Fma, smallvec![a, b, c], types[a]),
            Self::PtrAdd(pointer, bytes) => (Op::PtrAdd, smallvec![pointer, bytes], Type::Ptr),
        }
    }
}

/// What computes each value.
#[derive(Default)]
pub struct Exprs(SecondaryMap<Value, Expr>);

impl Exprs {
    /// Learns of every instruction of a function.
    pub fn new(function: &Function) -> Self {
        let mut exprs = Self::default();
        exprs.0.resize(function.types.len());
        function.body.walk(&mut |inst| exprs.note(inst, &function.types));
        exprs
    }

    /// Learns of an instruction.
    pub fn note(&mut self, inst: &Inst, types: &Types) {
        if let Some(expr) = Expr::of(inst, types) {
            self.insert(inst.result(), expr);
        }
    }

    /// Learns what computes one value.
    pub fn insert(&mut self, value: Value, expr: Expr) {
        self.0[value] = expr;
    }

    /// What a value is, if it is a constant.
    pub fn constant(&self, value: Value) -> Option<Const> {
        if let Expr::Const(constant) = self[value] { Some(constant) } else { None }
    }

    /// A binary operation whose second argument is a constant.
    pub fn with_constant(&self, value: Value) -> Option<(BinaryOp, Value, Const)> {
        let Expr::Binary(op, a, b) = self[value] else { return None };
        Some((op, a, self.constant(b)?))
    }

    /// Conditions that all hold just where `condition` does: its first few terms, in order.
    pub fn conjuncts(&self, condition: Value) -> Vec<Value> {
        const MOST: usize = 12;
        let (mut terms, mut pending) = (Vec::new(), vec![condition]);
        while let Some(term) = pending.pop() {
            match self[term] {
                Expr::Binary(BinaryOp::And, a, b) if terms.len() + pending.len() < MOST => {
                    pending.extend([b, a])
                }
                _ => terms.push(term),
            }
        }
        terms
    }

    /// A pointer, as another one plus a constant.
    pub fn base_and_offset(&self, pointer: Value) -> (Value, i64) {
        match self[pointer] {
            Expr::PtrAdd(base, bytes) if let Some(bytes) = self.constant(bytes) => {
                (base, bytes.signed())
            }
            _ => (pointer, 0),
        }
    }
}

impl Index<Value> for Exprs {
    type Output = Expr;

    fn index(&self, value: Value) -> &Expr {
        &self.0[value]
    }
}
