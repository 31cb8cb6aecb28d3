//! Makes every access one of whole elements: splits wide ones, extracts and inserts narrow ones,
//! and builds the atomics that WGSL lacks from compare-and-swap.
//!
//! Afterwards a load that is not `volatile` gives the same value to every thread that asks for the
//! same element, and [`AtomicOp::Cas`] is WGSL's weak one, which also says whether it swapped.

use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::launch;
use cuda2wasm_ir::{
    Access, AtomicOp, BinaryOp, Builder, CompareOp, Function, Inst, MemType, Op, Space, Type,
    UnaryOp, Value, eval,
};
use cuda2wasm_opt::Exprs;

use super::Faults;
use super::build::{Build, Outcome, integer_like, replace};
use super::elements::{field_type, quad_of};
use crate::support::Routine;
use crate::variable::{Element, Home, Variable, Variables, accessed};

pub fn run(function: &mut Function, variables: &Variables, faults: &mut Faults) {
    let exprs = Exprs::new(function);
    replace(function, |b, inst| {
        let Some(id) = accessed(inst, &exprs) else { return Outcome::Kept };
        let variable = &variables[id];
        let (&reference, args) = inst.args.split_last().expect("an access names its variable");
        let (mut offset, operands) = (args[0], &args[1..]);
        if let Home::Heap(_) = variable.home {
            let site = faults.site(b, Cause::Access);
            offset = Routine::Locate.value(b, &[offset, site], Type::I32);
        }
        let unit = match (variable.element, inst.op) {
            (Element::Fields, Op::Load(access)) => field_type(access.ty),
            (element, _) => element.unit(),
        };
        let array = Array { variable, reference, unit, exprs: &exprs };
        Outcome::Replaced(match inst.op {
            Op::Load(access) => Some(array.load_value(b, offset, access)),
            Op::Store(access) => {
                let bits = b.reinterpret(operands[0], integer_like(access.ty.value_type()));
                array.store(b, offset, access.ty.size(), access.align, bits);
                None
            }
            Op::Atomic(op, _) => Some(array.atomic(b, op, offset, operands)),
            op => unreachable!("{op:?} is not an access"),
        })
    });
}

/// A variable, as one access sees it.
struct Array<'a> {
    variable: &'a Variable,
    reference: Value,
    unit: MemType,
    exprs: &'a Exprs,
}

fn holder(size: u32) -> Type {
    if size == 8 { Type::I64 } else { Type::I32 }
}

fn low_bytes(size: u32) -> i64 {
    (u64::MAX >> (64 - 8 * size)) as i64
}

impl Array<'_> {
    fn load_value(&self, b: &mut Builder, offset: Value, access: Access) -> Value {
        let size = access.ty.size();
        let bits = self.load(b, offset, size, access.align);
        if let MemType::S8 | MemType::S16 = access.ty {
            let raised = b.with(BinaryOp::Shl, bits, (32 - 8 * size).into());
            return b.with(BinaryOp::Sshr, raised, (32 - 8 * size).into());
        }
        b.reinterpret(bits, access.ty.value_type())
    }

    /// Some bytes, as an unsigned integer.
    fn load(&self, b: &mut Builder, offset: Value, size: u32, align: u32) -> Value {
        if size <= align.min(self.unit.size()) {
            let word = self.read(b, offset);
            return self.extract(b, word, offset, size);
        }
        let half = size / 2;
        let [low, high] = [offset, b.with(BinaryOp::Add, offset, half.into())].map(|offset| {
            let part = self.load(b, offset, half, align);
            b.resize(part, holder(size))
        });
        let high = b.with(BinaryOp::Shl, high, (8 * half).into());
        b.binary(BinaryOp::Or, low, high)
    }

    /// Stores the low bytes of an integer.
    fn store(&self, b: &mut Builder, offset: Value, size: u32, align: u32, bits: Value) {
        if size > align.min(self.unit.size()) {
            let half = size / 2;
            for skipped in [0, i64::from(half)] {
                let part = b.with(BinaryOp::Ushr, bits, 8 * skipped);
                let (part, offset) =
                    (b.resize(part, Type::I32), b.with(BinaryOp::Add, offset, skipped));
                self.store(b, offset, half, align, part);
            }
        } else if size == self.unit.size() {
            self.write(b, offset, bits);
        } else {
            self.update(b, offset, size, |_, _| bits);
        }
    }

    fn atomic(&self, b: &mut Builder, op: AtomicOp, offset: Value, operands: &[Value]) -> Value {
        let ty = b.types[operands[0]];
        let size = ty.bits() / 8;
        let signed = match self.variable.element {
            Element::Atomic { signed } => Some(signed),
            Element::WideAtomic if size == 8 => Some(false),
            _ => None,
        };
        let is_native = signed.is_some_and(|signed| match op {
            AtomicOp::Add | AtomicOp::And | AtomicOp::Or | AtomicOp::Xor | AtomicOp::Exchange => {
                true
            }
            AtomicOp::Smin | AtomicOp::Smax => signed,
            AtomicOp::Umin | AtomicOp::Umax => !signed,
            AtomicOp::Fadd | AtomicOp::Inc | AtomicOp::Dec | AtomicOp::Cas => false,
        });
        if is_native {
            let args = self.args(b, offset, operands);
            return b.value(Op::Atomic(op, Space::Generic), &args, ty);
        }
        let old = self.update(b, offset, size, |b, old| {
            let old = b.reinterpret(old, ty);
            let new = updated(b, op, old, operands);
            b.reinterpret(new, integer_like(ty))
        });
        b.reinterpret(old, ty)
    }

    /// Replaces some bytes by `change` of them, all at once, and gives the old ones.
    fn update(
        &self,
        b: &mut Builder,
        offset: Value,
        size: u32,
        change: impl Fn(&mut Builder, Value) -> Value,
    ) -> Value {
        if !matches!(self.variable.element, Element::Atomic { .. } | Element::WideAtomic)
            && size >= self.unit.size()
        {
            let old = self.load(b, offset, size, size);
            let new = change(b, old);
            self.store(b, offset, size, size, new);
            return old;
        }
        let changed = |b: &mut Builder, word: Value| {
            let old = self.extract(b, word, offset, size);
            let new = change(b, old);
            self.insert(b, word, offset, size, new)
        };
        let first = self.read(b, offset);
        let ty = b.types[first];
        let word = if let Home::Function(_) = self.variable.home {
            let new = changed(b, first);
            self.write(b, offset, new);
            first
        } else {
            b.repeat(&[first], &[ty], |b, seen| {
                let new = changed(b, seen[0]);
                let is_same = b.compare(CompareOp::Eq, new, seen[0]);
                b.effect(Op::BreakIf, &[is_same, seen[0]]);
                let (args, results) = (
                    self.args(b, offset, &[seen[0], new]),
                    [ty, Type::Bool].map(|ty| b.types.push(ty)),
                );
                b.insts.push(Inst::new(
                    Op::Atomic(AtomicOp::Cas, Space::Generic),
                    &args,
                    &results,
                    b.span,
                ));
                b.effect(Op::BreakIf, &[results[1], seen[0]]);
                vec![results[0]]
            })[0]
        };
        self.extract(b, word, offset, size)
    }

    /// How many bits of its element lie below an offset.
    fn shift(&self, b: &mut Builder, offset: Value) -> Value {
        let bits = b.with(BinaryOp::Shl, offset, 3);
        let bits = b.with(BinaryOp::And, bits, 8 * i64::from(self.unit.size() - 1));
        b.resize(bits, holder(self.unit.size()))
    }

    fn extract(&self, b: &mut Builder, word: Value, offset: Value, size: u32) -> Value {
        if size == self.unit.size() {
            return word;
        }
        let shift = self.shift(b, offset);
        let lowered = b.binary(BinaryOp::Ushr, word, shift);
        let lowered = b.resize(lowered, Type::I32);
        b.with(BinaryOp::And, lowered, low_bytes(size))
    }

    fn insert(&self, b: &mut Builder, word: Value, offset: Value, size: u32, bits: Value) -> Value {
        if size == self.unit.size() {
            return bits;
        }
        let (shift, mask) = (self.shift(b, offset), b.like(word, low_bytes(size)));
        let bits = b.resize(bits, b.types[word]);
        let bits = b.binary(BinaryOp::And, bits, mask);
        let [mask, bits] = [mask, bits].map(|low| b.binary(BinaryOp::Shl, low, shift));
        let rest = b.unary(UnaryOp::Not, mask);
        let rest = b.binary(BinaryOp::And, word, rest);
        b.binary(BinaryOp::Or, rest, bits)
    }

    /// The arguments of an access to the element that an offset lies in.
    fn args(&self, b: &mut Builder, offset: Value, operands: &[Value]) -> Vec<Value> {
        let index = |b: &mut Builder, offset| {
            b.with(BinaryOp::Sshr, offset, self.variable.element.size().ilog2().into())
        };
        let (index, component) = match (self.variable.element, &self.variable.home) {
            (Element::Fields, _) => (b.with(BinaryOp::And, offset, !3), None),
            (Element::Quad(_), Home::Launch(_)) => {
                // The struct's array starts after the members that every launch has.
                let offset = b.with(BinaryOp::Sub, offset, launch::GLOBALS.into());
                let words = b.with(BinaryOp::Ushr, offset, 2);
                (index(b, offset), Some(b.with(BinaryOp::And, words, 3)))
            }
            (Element::Quad(_), _) => {
                let ((base, constant), component) = quad_of(offset, self.exprs);
                let start = b.constant(constant as i32);
                let start = base.map_or(start, |base| b.binary(BinaryOp::Add, base, start));
                (index(b, start), Some(b.constant(component as i32)))
            }
            _ => (index(b, offset), None),
        };
        [&[index], operands, component.as_slice(), &[self.reference]].concat()
    }

    fn access(&self) -> Access {
        let is_read_only = !self.variable.written
            && (self.variable.home.is_storage() || matches!(self.variable.home, Home::Launch(_)));
        Access { volatile: !is_read_only, ..Access::plain(self.unit) }
    }

    /// The element that an offset lies in, as an integer.
    fn read(&self, b: &mut Builder, offset: Value) -> Value {
        let (args, ty) = (self.args(b, offset, &[]), self.unit.value_type());
        let element = b.value(Op::Load(self.access()), &args, ty);
        b.reinterpret(element, integer_like(ty))
    }

    fn write(&self, b: &mut Builder, offset: Value, mut bits: Value) {
        if self.unit == MemType::U16 {
            bits = b.with(BinaryOp::And, bits, low_bytes(2));
        }
        let element = b.reinterpret(bits, self.unit.value_type());
        let args = self.args(b, offset, &[element]);
        b.effect(Op::Store(self.access()), &args);
    }
}

/// See [`eval::atomic`].
fn updated(b: &mut Builder, op: AtomicOp, old: Value, operands: &[Value]) -> Value {
    let operand = operands[0];
    match op {
        AtomicOp::Inc => {
            let below = b.compare(CompareOp::Ult, old, operand);
            let (next, zero) = (b.with(BinaryOp::Add, old, 1), b.constant(0));
            b.select(below, next, zero)
        }
        AtomicOp::Dec => {
            let previous = b.with(BinaryOp::Sub, old, 1);
            b.binary(BinaryOp::Umin, previous, operand)
        }
        AtomicOp::Cas => {
            let is_expected = b.compare(CompareOp::Eq, old, operand);
            b.select(is_expected, operands[1], old)
        }
        _ => eval::atomic_as_binary(op).map_or(operand, |op| b.binary(op, old, operand)),
    }
}
