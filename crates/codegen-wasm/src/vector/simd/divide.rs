//! Division of lanes by a uniform divisor, as a multiplication.

use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Type, UnaryOp};

use super::{Active, Lanes, Simd, Vectors};
use crate::code::{Code, Node, Pure};
use crate::launch::Launch;

impl Simd<'_> {
    /// A dividend is small if its magnitude is at most two to this power.
    pub const SMALL_BITS: u32 = 20;

    pub fn divide(
        &mut self,
        op: BinaryOp,
        dividend: &Lanes,
        divisor: Node,
        is_small: bool,
    ) -> Vectors {
        let n = self.vectors(dividend, Type::I32);
        let quotient = match matches!(op, BinaryOp::Sdiv | BinaryOp::Srem) {
            signed if is_small => self.small_quotient(signed, &n, divisor),
            true => self.signed_quotient(&n, divisor),
            false => self.unsigned_quotient(&n, divisor),
        };
        if matches!(op, BinaryOp::Srem | BinaryOp::Urem) {
            let whole = match self.power_of_two(divisor) {
                Some(shift) => self.map_with(Pure::I32x4Shl, &quotient, shift),
                None => {
                    let divisor = self.code.splat(divisor);
                    self.map_with(Pure::I32x4Mul, &quotient, divisor)
                }
            };
            return self.map(Pure::I32x4Sub, &[&n, &whole]);
        }
        let by_zero = Lanes::Uniform(self.code.compare_with(CompareOp::Eq, divisor, 0));
        let all_ones = Lanes::Uniform(self.code.constant(-1));
        self.select(&by_zero, &all_ones, &Lanes::Vector(quotient), Type::I32)
    }

    /// 64-bit indexes seldom need their high halves, and are then divided as 32-bit lanes.
    pub(super) fn divide_wide(&mut self, op: BinaryOp, a: &Lanes, b: &Lanes) -> Option<Vectors> {
        use {
            BinaryOp::*,
            Type::{I32, I64},
        };
        let divisor = b.uniform().filter(|_| !self.compact)?;
        let (wide, below) = (self.vectors(a, I64), self.code.with(Sub, divisor, 1));
        let (any_bits, zero) = (self.reduce(Pure::V128Or, &wide), self.splat_constant(0));
        let high = self.shuffle(any_bits, any_bits, [1, 3, 1, 3]);
        let is_zero = self.code.pure(Pure::I32x4Eq, &[high, zero]);
        let is_zero = self.code.pure(Pure::I32x4Bitmask, &[is_zero]);
        let tests = [(CompareOp::Eq, is_zero, 15), (CompareOp::Ult, below, u32::MAX.into())];
        let [lanes_fit, divisor_fits] = tests.map(|(op, a, b)| self.code.compare_with(op, a, b));
        let fits = self.code.and(lanes_fit, divisor_fits);
        Some(self.either(fits, wide.len(), |simd, fits| {
            if !fits {
                let mut simd = Simd { code: simd.code, compact: true, ..*simd };
                let divide =
                    |code: &mut Code, _: &Launch, args: &[Node]| code.binary(op, args[0], divisor);
                let lanes = simd.lane_by_lane(&Active::All, &[(a, I64)], I64, divide);
                return simd.vectors(&lanes, I64);
            }
            let narrow = Lanes::Vector(simd.combine(&wide, [0, 2, 4, 6]));
            let divisor = simd.code.convert(Conversion::Wrap, divisor, I32);
            let op = if matches!(op, Sdiv | Udiv) { Udiv } else { Urem };
            let result = Lanes::Vector(simd.divide(op, &narrow, divisor, false));
            simd.convert(Conversion::Zext, &result, I32, I64).expect("SIMD has this conversion")
        }))
    }

    pub(super) fn multiply_high(&mut self, signed: bool, a: &[Node], b: &[Node]) -> Vectors {
        use Pure::*;
        let halves = match signed {
            true => [I64x2ExtMulLowI32x4S, I64x2ExtMulHighI32x4S],
            false => [I64x2ExtMulLowI32x4U, I64x2ExtMulHighI32x4U],
        };
        let [low, high] = halves.map(|half| self.map(half, &[a, b]));
        low.into_iter().zip(high).map(|(low, high)| self.shuffle(low, high, [1, 3, 5, 7])).collect()
    }

    /// By way of floats. The reciprocal is rounded away from zero, so no product falls short of a
    /// whole quotient. With the product's rounding it errs by under 2^-22, so none reaches the next.
    fn small_quotient(&mut self, signed: bool, n: &[Node], divisor: Node) -> Vectors {
        let code = &mut *self.code;
        let to_float = if signed { Conversion::SintToFloat } else { Conversion::UintToFloat };
        let (one, divisor) = (code.constant(1f32), code.convert(to_float, divisor, Type::F32));
        let nearest = code.binary(BinaryOp::Fdiv, one, divisor);
        let bits = code.convert(Conversion::Bitcast, nearest, Type::I32);
        let reciprocal = code.with(BinaryOp::Add, bits, 1);
        let reciprocal = code.splat(reciprocal);
        let floats = self.map(Pure::F32x4ConvertI32x4S, &[n]);
        let products = self.map_with(Pure::F32x4Mul, &floats, reciprocal);
        self.map(Pure::TruncateSmall, &[&products])
    }

    fn signed_quotient(&mut self, n: &[Node], divisor: Node) -> Vectors {
        let (thirty_one, magnitude) = (self.code.word(31), self.code.magnitude(divisor));
        let magnitudes = self.map(Pure::I32x4Abs, &[n]);
        let quotient = match self.code.known(magnitude).map(|known| known.bits()) {
            // A magnitude has a bit to spare, so the multiplier fits in a word.
            Some(known @ 1..) if !known.is_power_of_two() => {
                let magic = (1u64 << (32 + known.ilog2())).div_ceil(known) as u32;
                let (magic, shift) = (self.code.word(magic), self.code.word(known.ilog2()));
                let magic = self.vectors(&Lanes::Uniform(magic), Type::I32);
                let high = self.multiply_high(false, &magnitudes, &magic);
                self.map_with(Pure::I32x4ShrU, &high, shift)
            }
            _ => self.unsigned_quotient(&magnitudes, magnitude),
        };
        let mut signs = Vectors::from(n);
        if self.code.known(divisor).is_none_or(|divisor| divisor.signed() < 0) {
            let divisor = self.code.splat(divisor);
            signs = self.map_with(Pure::V128Xor, n, divisor);
        }
        let negative = self.map_with(Pure::I32x4ShrS, &signs, thirty_one);
        let flipped = self.map(Pure::V128Xor, &[&quotient, &negative]);
        self.map(Pure::I32x4Sub, &[&flipped, &negative])
    }

    /// Granlund and Montgomery's method, which is exact for every dividend and nonzero divisor.
    fn unsigned_quotient(&mut self, n: &[Node], divisor: Node) -> Vectors {
        if let Some(shift) = self.power_of_two(divisor) {
            return self.map_with(Pure::I32x4ShrU, n, shift);
        }
        let code = &mut *self.code;
        let (below, bits) = (code.with(BinaryOp::Sub, divisor, 1), code.word(32));
        let zeros = code.unary(UnaryOp::Clz, below);
        let log = code.sub(bits, zeros);
        let [wide_log, wide] = [log, divisor].map(|v| code.convert(Conversion::Zext, v, Type::I64));
        let one = code.constant(1i64);
        let power = code.binary(BinaryOp::Shl, one, wide_log);
        let excess = code.sub(power, wide);
        let scaled = code.with(BinaryOp::Shl, excess, 32);
        let magic = code.binary(BinaryOp::Udiv, scaled, wide);
        let magic = code.add(magic, one);
        let magic = code.convert(Conversion::Wrap, magic, Type::I32);
        let first_shift = code.with(BinaryOp::Umin, log, 1);
        let second_shift = code.sub(log, first_shift);

        let magic = self.vectors(&Lanes::Uniform(magic), Type::I32);
        let estimate = self.multiply_high(false, n, &magic);
        let rest = self.map(Pure::I32x4Sub, &[n, &estimate]);
        let rest = self.map_with(Pure::I32x4ShrU, &rest, first_shift);
        let sum = self.map(Pure::I32x4Add, &[&estimate, &rest]);
        self.map_with(Pure::I32x4ShrU, &sum, second_shift)
    }

    /// The logarithm of a constant power of two.
    fn power_of_two(&mut self, divisor: Node) -> Option<Node> {
        let divisor = self.code.known(divisor)?.bits();
        divisor.is_power_of_two().then(|| self.code.word(divisor.ilog2()))
    }
}
