//! Atomic updates by the lanes of a step.

use cuda2wasm_ir::{AtomicOp, BinaryOp, Const, Type, eval};

use super::{Active, Lanes, Simd, Typed, Vectors, lane_size};
use crate::code::Node;
use crate::scalar::Sharing;

/// One atomic instruction.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub op: AtomicOp,
    pub sharing: Sharing,
    /// The pointer and the operands.
    pub args: &'a [Typed<'a>],
}

impl Simd<'_> {
    /// An update whose old values are used.
    pub fn exchange_atomically(
        &mut self,
        Update { op, sharing, args }: Update,
        active: &Active,
    ) -> Lanes {
        let (pointer, ty) = (args[0].0, args[1].1);
        if self.width == 1 {
            let operands: Vectors = args[1..].iter().map(|(operand, _)| operand.base()).collect();
            return Lanes::Uniform(self.code.atomic(
                op,
                sharing,
                self.code.address(pointer.base()),
                &operands,
            ));
        }
        let Some(pointer) = pointer.uniform() else {
            let compact = self.compact || sharing == Sharing::Contended;
            let mut simd = Simd { code: self.code, compact, ..*self };
            return simd.lane_by_lane(active, args, ty, |code, _, args| {
                code.atomic(op, sharing, code.address(args[0]), &args[1..])
            });
        };
        // One place is updated once, by all the lanes in turn.
        let Self { launch, width, last, scratch, .. } = *self;
        self.code.update(sharing, ty, self.code.address(pointer), |code, old| {
            let mut simd = Simd { code, launch, width, last, compact: true, scratch };
            let value = simd.code.var_with(old);
            simd.lane_by_lane(active, &args[1..], ty, |code, _, operands| {
                let old = code.get(value);
                let new = code.updated(op, old, operands);
                code.set(value, new);
                old
            });
            code.get(value)
        });
        self.reload(self.slot(args.len() - 1), ty)
    }

    /// An update whose old values are not used.
    pub fn update_atomically(
        &mut self,
        update @ Update { op, sharing, args }: Update,
        active: &Active,
    ) {
        let is_unrolled = matches!(active, Active::All) && sharing == Sharing::Owned;
        match (args[0].0.uniform(), eval::atomic_as_binary(op)) {
            (Some(pointer), Some(combine)) if self.width > 1 => {
                let total = self.total(combine, args[1], active);
                self.code.atomic(op, sharing, self.code.address(pointer), &[total]);
            }
            (None, _) if !is_unrolled => {
                let bits = self.active_bits(active);
                self.for_each_lane(bits, args, |code, _, _, args| {
                    code.atomic(op, sharing, code.address(args[0]), &args[1..]);
                });
            }
            _ => _ = self.exchange_atomically(update, active),
        }
    }

    /// The active lanes, combined pairwise.
    fn total(&mut self, op: BinaryOp, (value, ty): Typed, active: &Active) -> Node {
        let bits = self.active_bits(active);
        if let Some(only) = self.code.known(bits).filter(|bits| bits.bits().is_power_of_two()) {
            return self.lane(value, ty, only.bits().ilog2());
        }
        let top_bit = 1 << (ty.bits() - 1);
        let identity = match op {
            BinaryOp::And | BinaryOp::Umin => u64::MAX,
            BinaryOp::Smin => top_bit - 1,
            BinaryOp::Smax | BinaryOp::FaddExact => top_bit,
            _ => 0,
        };
        let mut vectors = self.vectors(value, ty);
        if let Active::Some { vectors: mask, .. } = active {
            let neutral =
                Vectors::from_elem(self.splat_constant(Const::new(ty, identity)), vectors.len());
            vectors = self.blend(mask, &vectors, &neutral);
        }
        let lanes = Lanes::Vector(vectors.clone());
        if ty == Type::I64 {
            let lanes: Vectors = (0..self.width).map(|lane| self.lane(&lanes, ty, lane)).collect();
            return lanes[1..]
                .iter()
                .fold(lanes[0], |total, &lane| self.code.binary(op, total, lane));
        }
        let combine = |simd: &mut Self, a: &[Node], b: &[Node]| {
            let [a, b] = [a, b].map(|half| Lanes::Vector(half.into()));
            simd.binary(op, &a, &b, ty).expect("SIMD has these operations")
        };
        while vectors.len() > 1 {
            let (low, high) = vectors.split_at(vectors.len() / 2);
            vectors = combine(self, low, high);
        }
        for order in &[[2, 3, 0, 1], [1, 0, 3, 2]][..8 / lane_size(ty) as usize] {
            let swapped = self.shuffle(vectors[0], vectors[0], *order);
            vectors = combine(self, &vectors, &[swapped]);
        }
        self.code.extract(ty.into(), vectors[0], 0)
    }
}
