//! Conversions across lanes.

use cuda2wasm_ir::{CompareOp, Conversion, Type, eval};

use super::{Lanes, Simd, Vectors};
use crate::code::{Node, Pure};

impl Simd<'_> {
    /// `None` where SIMD has no instruction for it.
    pub(super) fn convert(
        &mut self,
        op: Conversion,
        value: &Lanes,
        from: Type,
        to: Type,
    ) -> Option<Vectors> {
        use {Conversion::*, Pure::*, Type::*};
        let a = self.vectors(value, from);
        Some(match (op, from, to) {
            (Bitcast, ..) => a,
            (Zext, Bool, I32) => {
                let one = self.splat_constant(1);
                self.map_with(V128And, &a, one)
            }
            (Zext, I32, _) => self.widen(&a, [I64x2ExtendLowI32x4U, I64x2ExtendHighI32x4U]),
            (Sext, I32, _) => self.widen(&a, [I64x2ExtendLowI32x4S, I64x2ExtendHighI32x4S]),
            (Wrap, ..) => self.combine(&a, [0, 2, 4, 6]),
            (SintToFloat, I32, F32) => self.map(F32x4ConvertI32x4S, &[&a]),
            (UintToFloat, I32, F32) => self.map(F32x4ConvertI32x4U, &[&a]),
            (SintToFloat, I32, F64) => self.widen_low_halves(&a, F64x2ConvertLowI32x4S),
            (UintToFloat, I32, F64) => self.widen_low_halves(&a, F64x2ConvertLowI32x4U),
            (FloatResize, F32, _) => self.widen_low_halves(&a, F64x2PromoteLowF32x4),
            (FloatResize, F64, _) => self.narrow_halves(&a, F32x4DemoteF64x2Zero),
            (FloatToSint | FloatToUint, F32, I32) => self.truncate(op == FloatToSint, a),
            (FloatToSint | FloatToUint, F64, I32) => {
                let truncate = if op == FloatToSint {
                    I32x4TruncSatF64x2SZero
                } else {
                    I32x4TruncSatF64x2UZero
                };
                let truncated = Lanes::Vector(self.narrow_halves(&a, truncate));
                let is_nan = Lanes::Mask(self.compare(CompareOp::Fne, [value, value], F64));
                let top_bit = Lanes::Uniform(self.code.constant(i32::MIN));
                self.select(&is_nan, &top_bit, &truncated, I32)
            }
            (RoundSmall, ..) => {
                let bias = self.splat_constant(eval::rounding_bias(from));
                let sum = self.map_with(Self::by_lane_size(from, [F32x4Add, F64x2Add]), &a, bias);
                self.map_with(Self::by_lane_size(from, [I32x4Sub, I64x2Sub]), &sum, bias)
            }
            _ => return None,
        })
    }

    /// Saturating takes many instructions on x86, so it is done only if a lane needs it.
    fn truncate(&mut self, signed: bool, mut floats: Vectors) -> Vectors {
        use Pure::*;
        let magnitudes = if signed {
            self.magnitudes(&floats, Type::F32)
        } else {
            let zeros = Vectors::from_elem(self.splat_constant(0f32), floats.len());
            floats = self.map(F32x4PMax, &[&zeros, &floats]);
            floats.clone()
        };
        let (largest, limit) = (
            self.reduce(I32x4MaxS, &magnitudes),
            self.splat_constant(((1u32 << 31) as f32).next_down()),
        );
        let too_large = self.code.pure(I32x4LtS, &[limit, largest]);
        let saturates = self.any(&[too_large]);
        let exact = if signed { I32x4TruncSatF32x4S } else { I32x4TruncSatF32x4U };
        self.either(saturates, floats.len(), |simd, saturates| {
            simd.map(if saturates { exact } else { TruncateSmall }, &[&floats])
        })
    }

    fn widen(&mut self, vectors: &[Node], halves: [Pure; 2]) -> Vectors {
        vectors
            .iter()
            .flat_map(|&vector| halves.map(|half| self.code.pure(half, &[vector])))
            .collect()
    }

    /// Widens by an instruction that reads only the two low lanes.
    fn widen_low_halves(&mut self, vectors: &[Node], op: Pure) -> Vectors {
        let halves = |&vector: &Node| [vector, self.shuffle(vector, vector, [2, 3, 2, 3])];
        let halves: Vectors = vectors.iter().flat_map(halves).collect();
        self.map(op, &[&halves])
    }

    /// Narrows by an instruction that fills only the two low lanes.
    fn narrow_halves(&mut self, vectors: &[Node], op: Pure) -> Vectors {
        let halves = self.map(op, &[vectors]);
        self.combine(&halves, [0, 1, 4, 5])
    }
}
