//! Makes pure values, each in its simplest form and only once.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{
    BinaryOp, CompareOp, Const, Conversion, Inst, Span, Type, UnaryOp, Value, eval,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{float, integer, logic, pointer};
use crate::analysis::{Arguments, Bits};
use crate::analysis::{Expr, Exprs, Scope, Scopes};
use crate::edit::Types;

/// How many values the rules may try to simplify for one instruction, which bounds their recursion.
const FUEL: u32 = 64;

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Where it is defined, once the walk has got there.
    home: Option<Scope>,
    bits: Bits,
    /// What a condition is known to be, and where.
    assumed: Option<(bool, Scope)>,
}

pub struct Folder<'a> {
    pub types: &'a mut Types,
    pub exprs: Exprs,
    facts: SecondaryMap<Value, Facts>,
    /// The latest value for each expression. It may be out of scope.
    available: FxHashMap<Expr, Value>,
    scopes: Scopes,
    /// The instructions without arguments, which start the function.
    leaves: Vec<Inst>,
    /// The current block so far.
    insts: Vec<Inst>,
    span: Span,
    fuel: u32,
}

impl<'a> Folder<'a> {
    pub fn new(types: &'a mut Types, params: &[Value]) -> Self {
        let mut folder = Self {
            types,
            exprs: Exprs::default(),
            facts: SecondaryMap::new(),
            available: FxHashMap::default(),
            scopes: Scopes::default(),
            leaves: Vec::new(),
            insts: Vec::new(),
            span: Span::default(),
            fuel: 0,
        };
        folder.define(params);
        folder
    }

    /// The function's instructions.
    pub fn finish(mut self) -> Vec<Inst> {
        self.leaves.append(&mut self.insts);
        self.leaves
    }

    /// Starts a nested block, and gives what [`Self::leave`] needs.
    pub fn enter(&mut self, params: &[Value]) -> Vec<Inst> {
        self.scopes.enter();
        self.define(params);
        std::mem::take(&mut self.insts)
    }

    /// Ends a nested block, and gives its instructions.
    pub fn leave(&mut self, outer: Vec<Inst>) -> Vec<Inst> {
        self.scopes.leave();
        std::mem::replace(&mut self.insts, outer)
    }

    /// Starts on one instruction of the input.
    pub fn begin(&mut self, span: Span) {
        (self.span, self.fuel) = (span, FUEL);
    }

    fn define(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.facts[value].home = Some(self.scopes.current()));
    }

    /// Appends an instruction that is not pure.
    pub fn push(&mut self, inst: Inst) {
        self.define(&inst.results);
        for (index, &result) in inst.results.iter().enumerate() {
            self.facts[result].bits = Bits::of_result(&inst, index, self);
        }
        self.insts.push(inst);
    }

    pub fn is_visible(&self, value: Value) -> bool {
        self.facts[value].home.is_some_and(|home| self.scopes.is_open(home))
    }

    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self.exprs[value], Expr::Undef(_))
    }

    pub fn bits(&self, value: Value) -> Bits {
        self.facts[value].bits.within(self.types[value])
    }

    fn assumed(&self, condition: Value) -> Option<bool> {
        let (holds, scope) = self.facts[condition].assumed?;
        self.scopes.is_open(scope).then_some(holds)
    }

    /// Takes a condition as settled for the rest of the current block.
    pub fn assume(&mut self, condition: Value, holds: bool) {
        let mut work: SmallVec<[_; 4]> = SmallVec::from_slice(&[(condition, holds)]);
        for _ in 0..FUEL {
            let Some((condition, holds)) = work.pop() else { break };
            if self.assumed(condition).is_some() || self.exprs.constant(condition).is_some() {
                continue;
            }
            self.facts[condition].assumed = Some((holds, self.scopes.current()));
            match (self.exprs[condition], holds) {
                (Expr::Unary(UnaryOp::Not, a), _) => work.push((a, !holds)),
                (Expr::Binary(BinaryOp::And, a, b), true)
                | (Expr::Binary(BinaryOp::Or, a, b), false) => {
                    work.extend([(a, holds), (b, holds)])
                }
                _ => {}
            }
        }
    }

    fn holds(&self, condition: Value) -> Option<bool> {
        let opposite = || self.find(logic::opposite(self.exprs[condition])?);
        self.assumed(condition).or_else(|| Some(!self.assumed(opposite()?)?))
    }

    /// What a value comes to, given the conditions that are settled here.
    pub fn known(&mut self, mut value: Value) -> Value {
        while let Expr::Select(condition, a, b) = self.exprs[value]
            && let Some(holds) = self.holds(condition)
        {
            value = if holds { a } else { b };
        }
        let holds = if self.types[value] == Type::Bool { self.holds(value) } else { None };
        holds.map_or(value, |holds| self.constant(holds))
    }

    /// A value in scope that is computed in just this way.
    pub fn find(&self, expr: Expr) -> Option<Value> {
        let get = |expr| self.available.get(&expr).copied().filter(|&value| self.is_visible(value));
        get(expr).or_else(|| match expr {
            Expr::Binary(op, a, b) if commutes(op) => get(Expr::Binary(op, b, a)),
            Expr::Compare(op @ (CompareOp::Eq | CompareOp::Ne), a, b) => {
                get(Expr::Compare(op, b, a))
            }
            _ => None,
        })
    }

    /// Gives a better value for `expr`, or else defines `result` as it.
    pub fn simplify(&mut self, expr: Expr, result: Value) -> Option<Value> {
        let better = self.find(expr).or_else(|| self.reduce(expr));
        if better.is_none() {
            self.emit(expr, Some(result));
        }
        better
    }

    pub fn make(&mut self, expr: Expr) -> Value {
        let value = self.find(expr).or_else(|| self.reduce(expr));
        value.unwrap_or_else(|| self.emit(expr, None))
    }

    fn emit(&mut self, expr: Expr, result: Option<Value>) -> Value {
        let (op, args, ty) = expr.parts(self.types);
        let result = result.unwrap_or_else(|| self.types.push(ty));
        let is_leaf = args.is_empty();
        let home = Some(if is_leaf { Scope::default() } else { self.scopes.current() });
        self.facts[result] = Facts { home, bits: Bits::of(expr, self), assumed: None };
        self.exprs.insert(result, expr);
        self.available.insert(expr, result);
        let list = if is_leaf { &mut self.leaves } else { &mut self.insts };
        list.push(Inst { args, ..Inst::new(op, &[], &[result], self.span) });
        result
    }

    fn reduce(&mut self, expr: Expr) -> Option<Value> {
        let (op, args, ty) = expr.parts(self.types);
        if args.is_empty() {
            return None;
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let constants: Option<SmallVec<[Const; 3]>> =
            args.iter().map(|&arg| self.exprs.constant(arg)).collect();
        if let Some(value) = constants.and_then(|args| eval::apply(op, &args, ty)) {
            return Some(self.constant(value));
        }
        if ty.is_int() && Bits::of(expr, self).within(ty).ones == 0 {
            return Some(self.int(ty, 0));
        }
        let is_constant = |value| self.exprs.constant(value).is_some();
        match expr {
            Expr::Binary(op, a, b) if commutes(op) && is_constant(a) => Some(self.binary(op, b, a)),
            Expr::Convert(Conversion::Bitcast | Conversion::Wrap, a, _) if self.is_undef(a) => {
                Some(self.make(Expr::Undef(ty)))
            }
            Expr::Select(condition, a, b) => logic::select(self, condition, a, b),
            Expr::Unary(UnaryOp::Not, a) => logic::not(self, a),
            Expr::Binary(op, a, b) if ty == Type::Bool => logic::binary(self, op, a, b),
            Expr::Binary(op, a, b) if ty.is_int() => integer::binary(self, op, a, b),
            Expr::Binary(op, a, b) => float::binary(self, op, a, b),
            Expr::Unary(op, a) => float::unary(self, op, a),
            Expr::Compare(op, a, b) => match self.types[a] {
                Type::F32 | Type::F64 => float::compare(self, op, a, b),
                Type::Ptr => pointer::compare(self, op, a, b),
                _ => logic::compare(self, op, a, b),
            },
            Expr::Convert(op, a, to) => {
                integer::convert(self, op, a, to).or_else(|| float::convert(self, op, a, to))
            }
            Expr::PtrAdd(base, bytes) => pointer::add(self, base, bytes),
            _ => None,
        }
    }

    pub fn constant(&mut self, value: impl Into<Const>) -> Value {
        self.make(Expr::Const(value.into()))
    }

    pub fn int(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(Const::new(ty, bits))
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.make(Expr::Unary(op, a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.make(Expr::Binary(op, a, b))
    }

    /// A binary operation with a constant of the first argument's type.
    pub fn binary_with(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.int(self.types[a], bits);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        self.make(Expr::Compare(op, a, b))
    }

    pub fn convert(&mut self, op: Conversion, a: Value, to: Type) -> Value {
        self.make(Expr::Convert(op, a, to))
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.make(Expr::Select(condition, a, b))
    }
}

fn commutes(op: BinaryOp) -> bool {
    use BinaryOp::*;
    !matches!(op, Sub | Sdiv | Udiv | Srem | Urem | Shl | Sshr | Ushr | Fsub | FsubExact | Fdiv)
}

impl Arguments for Folder<'_> {
    fn bits(&self, value: Value) -> Bits {
        self.bits(value)
    }

    fn constant_of(&self, value: Value) -> Option<Const> {
        self.exprs.constant(value)
    }

    fn ty(&self, value: Value) -> Type {
        self.types[value]
    }
}
