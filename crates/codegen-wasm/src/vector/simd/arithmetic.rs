//! The IR's arithmetic across lanes.

use cuda2wasm_ir::{BinaryOp, CompareOp, Const, Op, Type, UnaryOp};
use cuda2wasm_opt::threads::Shape;
use smallvec::SmallVec;

use super::{Active, Lanes, Simd, Vectors};
use crate::code::{Node, Pure};

/// A value with its type.
pub type Typed<'a> = (&'a Lanes, Type);

impl Simd<'_> {
    /// A pure operation whose result has type `ty` and the given shape.
    pub fn apply(&mut self, op: Op, args: &[Typed], ty: Type, shape: Shape) -> Lanes {
        if shape != Shape::Varying {
            let bases: SmallVec<[Node; 3]> = args.iter().map(|(arg, _)| arg.base()).collect();
            let mut parts = Vectors::from_elem(self.code.scalar(self.launch, op, &bases, ty), 1);
            if shape == Shape::Affine(None) {
                parts.push(self.apply_to_strides(op, args, ty));
            }
            return self.assemble(parts, shape, ty);
        }
        let vectors = match (op, args) {
            (Op::Compare(op), &[(a, ty), (b, _)]) => {
                return Lanes::Mask(self.compare(op, [a, b], ty));
            }
            (Op::Unary(_), &[(a, Type::Bool)]) => {
                let mask = self.mask(a);
                return Lanes::Mask(self.invert(&mask));
            }
            (Op::Binary(op), &[(a, Type::Bool), (b, _)]) => {
                let (a, b) = (self.mask(a), self.mask(b));
                return Lanes::Mask(self.logic(op, &a, &b));
            }
            (Op::Unary(op), &[(a, _)]) => self.unary(op, a, ty),
            (Op::Binary(op), &[(a, _), (b, _)]) => self.binary(op, a, b, ty),
            (Op::PtrAdd, &[(a, _), (b, Type::I32)]) => self.binary(BinaryOp::Add, a, b, Type::I32),
            (Op::Convert(op), &[(a, from)]) => self.convert(op, a, from, ty),
            (Op::Select, &[(condition, _), (a, _), (b, _)]) => {
                Some(self.select(condition, a, b, ty))
            }
            (Op::MulAdd | Op::Fma, &[(a, _), (b, _), (c, _)]) => {
                let [a, b, c] = [a, b, c].map(|arg| self.vectors(arg, ty));
                Some(self.map(self.launch.multiply_add(op, ty), &[&a, &b, &c]))
            }
            _ => None,
        };
        match vectors {
            Some(vectors) => self.varying(vectors, ty),
            None => self.lane_by_lane(&Active::All, args, ty, |code, launch, args| {
                code.scalar(launch, op, args, ty)
            }),
        }
    }

    /// An integer operation on two `I32`s that may vary.
    pub fn integer(&mut self, op: BinaryOp, a: &Lanes, b: &Lanes) -> Lanes {
        self.apply(Op::Binary(op), &[(a, Type::I32), (b, Type::I32)], Type::I32, Shape::Varying)
    }

    /// The stride of an affine result: each such operation is linear in its affine arguments.
    fn apply_to_strides(&mut self, op: Op, args: &[Typed], ty: Type) -> Node {
        let scales = matches!(op, Op::Binary(BinaryOp::Mul | BinaryOp::Shl));
        let mut operand = |&(arg, ty): &Typed| match *arg {
            Lanes::Uniform(value) if scales || ty == Type::Bool => value,
            _ => self.stride(arg),
        };
        let operands: SmallVec<[Node; 3]> = args.iter().map(&mut operand).collect();
        match op {
            Op::Unary(UnaryOp::Not) => self.code.with(BinaryOp::Mul, operands[0], -1),
            _ => self.code.scalar(self.launch, op, &operands, ty),
        }
    }

    fn unary(&mut self, op: UnaryOp, a: &Lanes, ty: Type) -> Option<Vectors> {
        use Pure::*;
        let a = self.vectors(a, ty);
        let instructions = match op {
            UnaryOp::Not => [V128Not; 2],
            UnaryOp::Fneg => [F32x4Neg, F64x2Neg],
            UnaryOp::Fabs => return Some(self.magnitudes(&a, ty)),
            UnaryOp::Sqrt => [F32x4Sqrt, F64x2Sqrt],
            UnaryOp::Floor => [F32x4Floor, F64x2Floor],
            UnaryOp::Ceil => [F32x4Ceil, F64x2Ceil],
            UnaryOp::Trunc => [F32x4Trunc, F64x2Trunc],
            UnaryOp::Nearest => [F32x4Nearest, F64x2Nearest],
            UnaryOp::Popcount if ty == Type::I32 => {
                let steps = [I8x16Popcnt, I16x8ExtAddPairwiseI8x16U, I32x4ExtAddPairwiseI16x8U];
                return Some(steps.into_iter().fold(a, |a, step| self.map(step, &[&a])));
            }
            UnaryOp::Popcount | UnaryOp::Clz | UnaryOp::Ctz => return None,
        };
        Some(self.map(Self::by_lane_size(ty, instructions), &[&a]))
    }

    /// Cranelift would build the mask of a real `abs` anew for each vector.
    pub(super) fn magnitudes(&mut self, floats: &[Node], ty: Type) -> Vectors {
        let mask = self.splat_constant(Const::new(ty, u64::MAX >> (65 - ty.bits())));
        self.map_with(Pure::V128And, floats, mask)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        a: &Lanes,
        b: &Lanes,
        ty: Type,
    ) -> Option<Vectors> {
        use {BinaryOp::*, Pure::*};
        let instructions = match op {
            Add => [I32x4Add, I64x2Add],
            Sub => [I32x4Sub, I64x2Sub],
            Mul => [I32x4Mul, I64x2Mul],
            And => [V128And; 2],
            Or => [V128Or; 2],
            Xor => [V128Xor; 2],
            Fadd | FaddExact => [F32x4Add, F64x2Add],
            Fsub | FsubExact => [F32x4Sub, F64x2Sub],
            Fmul | FmulExact => [F32x4Mul, F64x2Mul],
            Fdiv => [F32x4Div, F64x2Div],
            Smin | Smax | Umin | Umax if ty == Type::I64 => {
                let less = if matches!(op, Smin | Smax) { CompareOp::Slt } else { CompareOp::Ult };
                let less = Lanes::Mask(self.compare(less, [a, b], ty));
                let (a, b) = if matches!(op, Smin | Umin) { (a, b) } else { (b, a) };
                return Some(self.select(&less, a, b, ty));
            }
            Smin => [I32x4MinS; 2],
            Smax => [I32x4MaxS; 2],
            Umin => [I32x4MinU; 2],
            Umax => [I32x4MaxU; 2],
            Fmin | Fmax => return Some(self.float_extreme(op, a, b, ty, false)),
            Shl | Sshr | Ushr => return b.uniform().map(|count| self.shift(op, a, count, ty)),
            SmulHigh | UmulHigh if ty == Type::I64 => return None,
            Sdiv | Udiv | Srem | Urem if ty == Type::I64 => return self.divide_wide(op, a, b),
            SmulHigh | UmulHigh => {
                let [a, b] = [a, b].map(|arg| self.vectors(arg, ty));
                return Some(self.multiply_high(op == SmulHigh, &a, &b));
            }
            Sdiv | Udiv | Srem | Urem => {
                return b.uniform().map(|divisor| self.divide(op, a, divisor, false));
            }
        };
        let [a, b] = [a, b].map(|arg| self.vectors(arg, ty));
        Some(self.map(Self::by_lane_size(ty, instructions), &[&a, &b]))
    }

    /// `Fmin` or `Fmax`.
    pub fn float_extreme(
        &mut self,
        op: BinaryOp,
        a: &Lanes,
        b: &Lanes,
        ty: Type,
        a_is_number: bool,
    ) -> Vectors {
        let pairs = self.vectors(a, ty).into_iter().zip(self.vectors(b, ty));
        pairs.map(|(a, b)| self.code.float_extreme(op, ty, a, b, a_is_number)).collect()
    }

    fn shift(&mut self, op: BinaryOp, a: &Lanes, count: Node, ty: Type) -> Vectors {
        let instructions = match op {
            BinaryOp::Shl => [Pure::I32x4Shl, Pure::I64x2Shl],
            BinaryOp::Sshr => [Pure::I32x4ShrS, Pure::I64x2ShrS],
            _ => [Pure::I32x4ShrU, Pure::I64x2ShrU],
        };
        let (in_range, count) = self.code.shift_count(op, count, ty.bits());
        let a = self.vectors(a, ty);
        let shifted = self.map_with(Self::by_lane_size(ty, instructions), &a, count);
        let zero = self.zeros(ty);
        self.select(&Lanes::Uniform(in_range), &Lanes::Vector(shifted), &zero, ty)
    }

    pub(super) fn select(&mut self, condition: &Lanes, a: &Lanes, b: &Lanes, ty: Type) -> Vectors {
        use Pure::*;
        let [a, b] = [a, b].map(|arg| self.vectors(arg, ty));
        if let Some(known) = condition.uniform().and_then(|condition| self.code.known(condition)) {
            return if known.bits() == 0 { b } else { a };
        }
        let mask = self.vectors(condition, Type::Bool);
        if ty.is_float() {
            // `x < y ? x : y` and `x < y ? y : x` are single instructions.
            for ([x, y], pick) in
                [([&a, &b], [F32x4PMin, F64x2PMin]), ([&b, &a], [F32x4PMax, F64x2PMax])]
            {
                let [x, y] = [x, y].map(|vectors| Lanes::Vector(vectors.clone()));
                if self.compare(CompareOp::Flt, [&x, &y], ty).vectors == mask {
                    return self.map(Self::by_lane_size(ty, pick), &[&b, &a]);
                }
            }
        }
        self.blend(&mask, &a, &b)
    }
}
