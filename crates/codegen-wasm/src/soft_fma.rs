//! Multiply-adds that round once, for engines without an instruction that does.
//!
//! Both rest on rounding to odd: an inexact sum gets its last bit set, so that a later rounding
//! still sees that something was lost (Boldo and Melquiond, "Emulation of a FMA and
//! correctly-rounded sums", 2008).

use crate::code::Pure::*;
use crate::code::{Body, Code, Node, Precision, Pure, Ty};

/// Builds `(a, b, c) -> a * b + c` on vectors.
pub fn function(precision: Precision) -> Body {
    let mut doubles = Doubles(Code::new(&[Ty::V128; 3], &[Ty::V128]));
    let args = [0, 1, 2].map(|index| doubles.0.param(index));
    let result = match precision {
        Precision::Single => doubles.single_fma(args),
        Precision::Double => doubles.double_fma(args),
    };
    doubles.0.ret(&[result]);
    doubles.0.finish()
}

const FRACTION_BITS: u32 = 52;
const BIAS: i64 = 1023;
/// With exponents further apart than this, the smaller of a product and an addend can only break
/// a tie: a product has 106 bits.
const FAR: i64 = 110;

/// Arithmetic on pairs of `f64`.
struct Doubles(Code);

impl Doubles {
    fn op<const N: usize>(&mut self, op: Pure, args: [Node; N]) -> Node {
        self.0.pure(op, &args)
    }

    fn all(&mut self, value: impl Into<cuda2wasm_ir::Const>) -> Node {
        let value = self.0.constant(value);
        self.0.splat(value)
    }

    fn with(&mut self, op: Pure, a: Node, b: impl Into<cuda2wasm_ir::Const>) -> Node {
        let b = self.all(b);
        self.op(op, [a, b])
    }

    fn shift(&mut self, op: Pure, a: Node, count: u32) -> Node {
        let count = self.0.word(count);
        self.op(op, [a, count])
    }

    /// The rounded sum and its exact error.
    fn two_sum(&mut self, a: Node, b: Node) -> (Node, Node) {
        let sum = self.op(F64x2Add, [a, b]);
        let b_kept = self.op(F64x2Sub, [sum, a]);
        let a_kept = self.op(F64x2Sub, [sum, b_kept]);
        let lost = [[a, a_kept], [b, b_kept]].map(|pair| self.op(F64x2Sub, pair));
        (sum, self.op(F64x2Add, lost))
    }

    /// The rounded product and its exact error, from halves of 26 bits.
    fn two_product(&mut self, a: Node, b: Node) -> (Node, Node) {
        let [a_halves, b_halves] = [a, b].map(|value| {
            let spread = self.with(F64x2Mul, value, f64::from((1 << 27) + 1));
            let excess = self.op(F64x2Sub, [spread, value]);
            let high = self.op(F64x2Sub, [spread, excess]);
            [high, self.op(F64x2Sub, [value, high])]
        });
        let product = self.op(F64x2Mul, [a, b]);
        let mut error = self.op(F64x2Neg, [product]);
        for halves in a_halves.into_iter().flat_map(|a| b_halves.map(|b| [a, b])) {
            let part = self.op(F64x2Mul, halves);
            error = self.op(F64x2Add, [error, part]);
        }
        (product, error)
    }

    /// A mask of the lanes that are neither zero nor NaN.
    fn nonzero(&mut self, value: Node) -> Node {
        let (zero, magnitude) = (self.all(0.0), self.op(F64x2Abs, [value]));
        self.op(F64x2Lt, [zero, magnitude])
    }

    fn signs_differ(&mut self, a: Node, b: Node) -> Node {
        let signs = self.op(V128Xor, [a, b]);
        self.with(I64x2LtS, signs, 0i64)
    }

    /// The sum rounded toward zero, with its last bit set if it is inexact.
    fn odd_sum(&mut self, a: Node, b: Node) -> Node {
        let (sum, error) = self.two_sum(a, b);
        let (inexact, overshot) = (self.nonzero(error), self.signs_differ(sum, error));
        let step_back = self.op(V128And, [inexact, overshot]);
        let truncated = self.op(I64x2Add, [sum, step_back]);
        let sticky = self.with(V128And, inexact, 1i64);
        self.op(V128Or, [truncated, sticky])
    }

    /// The product of two `f32` is exact in `f64`.
    fn single_fma(&mut self, args: [Node; 3]) -> Node {
        let swap_halves = I8x16Shuffle(std::array::from_fn(|byte| byte as u8 ^ 8));
        let high = args.map(|arg| self.op(swap_halves, [arg, arg]));
        let halves = [args, high].map(|args| {
            let [a, b, c] = args.map(|arg| self.op(F64x2PromoteLowF32x4, [arg]));
            let product = self.op(F64x2Mul, [a, b]);
            let sum = self.odd_sum(product, c);
            self.op(F32x4DemoteF64x2Zero, [sum])
        });
        self.op(I8x16Shuffle(std::array::from_fn(|byte| (byte + byte / 8 * 8) as u8)), halves)
    }

    /// A finite number other than zero, as a magnitude in `[1, 2)` with its sign, and an exponent.
    fn normalize(&mut self, value: Node) -> (Node, Node) {
        let magnitude = self.op(F64x2Abs, [value]);
        let subnormal = self.with(F64x2Lt, magnitude, f64::MIN_POSITIVE);
        let lifted = self.with(F64x2Mul, value, (1u64 << FRACTION_BITS) as f64);
        let value = self.op(Blend, [lifted, value, subnormal]);
        let field = self.with(V128And, value, f64::INFINITY);
        let fraction = self.op(V128Xor, [value, field]);
        let biased = self.shift(I64x2ShrU, field, FRACTION_BITS);
        let exponent = self.with(I64x2Sub, biased, BIAS);
        let lift = self.with(V128And, subnormal, i64::from(FRACTION_BITS));
        (self.with(V128Or, fraction, 1.0), self.op(I64x2Sub, [exponent, lift]))
    }

    /// The larger of a small integer and `least`. Its sign fills the high word, so words will do.
    fn at_least(&mut self, exponent: Node, least: i64) -> Node {
        self.with(I32x4MaxS, exponent, least)
    }

    fn power_of_two(&mut self, exponent: Node) -> Node {
        let biased = self.with(I64x2Add, exponent, BIAS);
        self.shift(I64x2Shl, biased, FRACTION_BITS)
    }

    /// `(value + error) * 2^exponent`, where `value` is that sum rounded. A subnormal result is
    /// rounded again, and the error says which way a tie should have gone.
    fn scale(&mut self, value: Node, error: Node, exponent: Node) -> Node {
        let half = self.shift(I64x2ShrS, exponent, 1);
        let rest = self.op(I64x2Sub, [exponent, half]);
        let [first, second] = [half, rest].map(|exponent| self.power_of_two(exponent));
        let exact = self.op(F64x2Mul, [value, first]);
        let rounded = self.op(F64x2Mul, [exact, second]);

        let restored = self.op(F64x2Div, [rounded, second]);
        let restored = self.op(F64x2Div, [restored, first]);
        let lost = self.op(F64x2Sub, [value, restored]);
        let half_of_least = self.all(-BIAS - i64::from(FRACTION_BITS));
        let tie = self.op(I64x2Sub, [half_of_least, exponent]);
        let tie = self.at_least(tie, 1 - BIAS);
        let (tie, distance) = (self.power_of_two(tie), self.op(F64x2Abs, [lost]));
        let (tied, inexact) = (self.op(F64x2Eq, [distance, tie]), self.nonzero(error));
        let (decided, rightly) =
            (self.op(V128And, [tied, inexact]), self.signs_differ(lost, error));
        let wrongly = self.op(V128AndNot, [decided, rightly]);
        let sign = self.with(V128And, lost, -0.0);
        let least = self.with(V128Or, sign, 1i64);
        let mended = self.op(F64x2Add, [rounded, least]);
        self.op(Blend, [mended, rounded, wrongly])
    }

    /// Works on numbers near 1, where nothing overflows or underflows, and then scales back.
    fn double_fma(&mut self, [a, b, c]: [Node; 3]) -> Node {
        let [(near_a, a_exponent), (near_b, b_exponent), (near_c, c_exponent)] =
            [a, b, c].map(|value| self.normalize(value));
        let exponent = self.op(I64x2Add, [a_exponent, b_exponent]);
        let gap = self.op(I64x2Sub, [c_exponent, exponent]);
        let bounded_gap = self.at_least(gap, -FAR);
        let factor = self.power_of_two(bounded_gap);
        let addend = self.op(F64x2Mul, [near_c, factor]);

        let (product, product_error) = self.two_product(near_a, near_b);
        let (sum, sum_error) = self.two_sum(addend, product);
        let tail = self.odd_sum(sum_error, product_error);
        let (value, error) = self.two_sum(sum, tail);
        let result = self.scale(value, error, exponent);

        let [finite_a, finite_b, finite_c] = [a, b, c].map(|value| {
            let magnitude = self.op(F64x2Abs, [value]);
            self.with(F64x2Lt, magnitude, f64::INFINITY)
        });
        let comparable = self.with(I64x2LeS, gap, FAR);
        let product_counts = self.op(V128And, [comparable, finite_c]);
        let result = self.op(Blend, [result, c, product_counts]);
        let (plain_product, no_addend) = (self.op(F64x2Mul, [a, b]), self.with(F64x2Eq, c, 0.0));
        let result = self.op(Blend, [plain_product, result, no_addend]);
        // A factor that is zero or not finite makes the product exact.
        let ordinary = [(a, finite_a), (b, finite_b)].map(|(factor, finite)| {
            let nonzero = self.nonzero(factor);
            self.op(V128And, [nonzero, finite])
        });
        let (ordinary, plain) = (self.op(V128And, ordinary), self.op(F64x2Add, [plain_product, c]));
        self.op(Blend, [result, plain, ordinary])
    }
}
