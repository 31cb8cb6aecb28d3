//! Comparisons of an affine index with a uniform bound, answered for many lanes at once.

use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, UnaryOp};

use super::Lanes;
use crate::code::{Code, Node};

/// A comparison of an index with a bound, seen so that the index rises.
pub struct Bounded {
    index: Node,
    /// If it is not known, it may yet be negative.
    pub stride: Node,
    bound: Node,
    /// What is asked of the index and the bound, in that order.
    op: CompareOp,
    /// Whether the original comparison is the opposite of that.
    negated: bool,
}

impl Bounded {
    /// `None` unless one of `args` is affine and the other uniform.
    pub fn of(code: &mut Code, op: CompareOp, args: [&Lanes; 2]) -> Option<Self> {
        use CompareOp::*;
        let (mut index, mut stride, mut bound, mut swapped) = match args {
            [&Lanes::Affine { base, stride }, &Lanes::Uniform(bound)] => {
                (base, stride, bound, false)
            }
            [&Lanes::Uniform(bound), &Lanes::Affine { base, stride }] => {
                (base, stride, bound, true)
            }
            _ => return None,
        };
        // Flipping every bit reverses the order.
        if code.known(stride).is_some_and(|stride| stride.signed() < 0) {
            [index, bound] = [index, bound].map(|value| code.unary(UnaryOp::Not, value));
            stride = code.with(BinaryOp::Mul, stride, -1);
            swapped = !swapped;
        }
        let (op, negated) = match (op, swapped) {
            (Eq | Ne, _) => (Eq, op == Ne),
            (_, false) => (op, false),
            (Slt, _) => (Sle, true),
            (Sle, _) => (Slt, true),
            (Ult, _) => (Ule, true),
            _ => (Ult, true),
        };
        Some(Self { index, stride, bound, op, negated })
    }

    /// How far the index can rise before the answer changes or the index wraps.
    pub fn room(&self, code: &mut Code) -> Node {
        let (holds, to_bound) =
            (code.compare(self.op, self.index, self.bound), code.sub(self.bound, self.index));
        let (short_of_bound, to_wrap) = (
            code.with(BinaryOp::Sub, to_bound, 1),
            before_wrap(code, self.index, self.is_signed()),
        );
        match self.op {
            CompareOp::Eq => code.select(holds, to_bound, short_of_bound),
            CompareOp::Slt | CompareOp::Ult => code.select(holds, short_of_bound, to_wrap),
            _ => code.select(holds, to_bound, to_wrap),
        }
    }

    /// Tests that the comparison holds, and that it fails, from here to `last` strides on. What
    /// depends only on the bound and the stride is kept apart, so that it can leave a loop.
    pub(super) fn throughout(&self, code: &mut Code, last: Node) -> [Node; 2] {
        let Self { index, stride, bound, op, .. } = *self;
        let last = code.convert(Conversion::Zext, last, code.number_type(stride));
        let (span, rises) =
            (code.mul(stride, last), code.compare_with(CompareOp::Ult, stride, 1 << 26));
        let mut tests = if op == CompareOp::Eq {
            let to_bound = code.sub(bound, index);
            [code.constant(false), code.compare(CompareOp::Ult, span, to_bound)]
        } else {
            let at_most = if self.is_signed() { CompareOp::Sle } else { CompareOp::Ule };
            let zero = code.int_like(index, 0);
            let largest = before_wrap(code, zero, self.is_signed());
            let smallest = code.unary(UnaryOp::Not, largest);
            let (lowest_bound, highest_index, limit) =
                (code.add(smallest, span), code.sub(largest, span), code.sub(bound, span));
            let (has_limit, below) =
                (code.compare(at_most, lowest_bound, bound), code.compare(op, index, limit));
            let (holds, never_wraps) =
                (code.compare(op, index, bound), code.compare(at_most, index, highest_index));
            let fails = code.not(holds);
            [code.and(has_limit, below), code.and(fails, never_wraps)]
        };
        tests.rotate_left(usize::from(self.negated));
        tests.map(|test| code.and(rises, test))
    }

    /// For an equality, the lane in which the index meets the bound, and the answer there.
    pub(super) fn lone(&self, code: &mut Code) -> Option<(Node, bool)> {
        let counts = code.known(self.stride) == Some(1.into());
        (self.op == CompareOp::Eq && counts)
            .then(|| (code.sub(self.bound, self.index), !self.negated))
    }

    fn is_signed(&self) -> bool {
        matches!(self.op, CompareOp::Slt | CompareOp::Sle)
    }
}

/// How far `index` can rise before it wraps.
pub fn before_wrap(code: &mut Code, index: Node, signed: bool) -> Node {
    let unused = 64 - code.number_type(index).bits() + u32::from(signed);
    let largest = code.int_like(index, (u64::MAX >> unused) as i64);
    code.sub(largest, index)
}
