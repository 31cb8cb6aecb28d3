//! Indexes that are affine except at an edge, where they are clamped, reflected or masked.
//!
//! A scalar test tells whether a step is clear of the edge. Its vectors are then never computed.

use cuda2wasm_ir::{BinaryOp, CompareOp, Op, Type};

use super::{Bounded, Lanes, Simd, Typed};
use crate::code::Node;

/// If `holds`, a value's lanes rise from `base` by `stride`.
#[derive(Clone, Copy)]
pub struct Guess {
    pub holds: Node,
    pub base: Node,
    pub stride: i64,
}

impl Simd<'_> {
    /// A guess at the varying result of `op`, given those at its varying arguments.
    pub fn guess(&mut self, op: Op, args: &[Typed], guesses: &[Option<Guess>]) -> Option<Guess> {
        use BinaryOp::*;
        let mut operand = |index: usize| {
            let (lanes, ty) = args[index];
            let stride = match *lanes {
                _ if !matches!(ty, Type::I32 | Type::Ptr) => return None,
                Lanes::Uniform(_) => 0,
                Lanes::Affine { stride, .. } => self.code.known(stride)?.signed(),
                _ => return guesses[index],
            };
            Some(Guess { holds: self.code.constant(true), base: lanes.base(), stride })
        };
        let op = match (op, args) {
            (Op::PtrAdd, _) => Add,
            (Op::Binary(op), _) => op,
            (Op::Select, [(Lanes::Mask(mask), _), ..]) => {
                // An edge is handled in the first arm, as in `x < 0 ? x + width : x`, or is a constant.
                let (a, b) = (operand(1), operand(2));
                let (test, guess) = b
                    .filter(|b| b.stride != 0)
                    .map(|b| (mask.none, b))
                    .or(a.map(|a| (mask.all, a)))?;
                let holds = self.code.and(guess.holds, test);
                return self.code.known(holds).is_none().then_some(Guess { holds, ..guess });
            }
            _ => return None,
        };
        let (mut a, mut b) = (operand(0)?, operand(1)?);
        if a.stride == 0 && matches!(op, Mul | Smin | Smax | Umin | Umax | And | Xor) {
            (a, b) = (b, a);
        }
        let constant = self.code.known(b.base).map(|constant| constant.signed());
        let (mut holds, mut base) =
            (self.code.and(a.holds, b.holds), self.code.binary(op, a.base, b.base));
        let stride = match (op, b.stride) {
            (Add, _) => a.stride + b.stride,
            (Sub, _) => a.stride - b.stride,
            (Mul, 0) => a.stride * constant?,
            (Shl, 0) => a.stride << constant.filter(|count| (0..16).contains(count))?,
            (_, 0) if a.stride > 0 => {
                let clear = self.is_clear_of_edge(op, a, b.base)?;
                holds = self.code.and(holds, clear);
                base = if matches!(op, And | Xor) { base } else { a.base };
                a.stride
            }
            _ => return None,
        };
        (stride.abs() < 1 << 16).then_some(Guess { holds, base, stride })
    }

    /// Whether `op` with `bound` keeps every lane of `index` in step.
    fn is_clear_of_edge(&mut self, op: BinaryOp, index: Guess, bound: Node) -> Option<Node> {
        use BinaryOp::*;
        let rising =
            Lanes::Affine { base: index.base, stride: self.code.word(index.stride as u32) };
        let (compare, args) = match op {
            Smin => (CompareOp::Sle, [&rising, &Lanes::Uniform(bound)]),
            Umin => (CompareOp::Ule, [&rising, &Lanes::Uniform(bound)]),
            Smax => (CompareOp::Sle, [&Lanes::Uniform(bound), &rising]),
            Umax => (CompareOp::Ule, [&Lanes::Uniform(bound), &rising]),
            And | Xor if index.stride == 1 => {
                // The lanes differ only in their low bits, and the operation leaves those alone.
                let touched = if op == And { self.code.with(Xor, bound, -1) } else { bound };
                let either = self.code.binary(Or, touched, index.base);
                let low = self.code.with(And, either, (self.width - 1).into());
                return Some(self.code.compare_with(CompareOp::Eq, low, 0));
            }
            _ => return None,
        };
        Some(Bounded::of(self.code, compare, args)?.throughout(self.code, self.last)[0])
    }
}
