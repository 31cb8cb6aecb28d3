//! Scalar arithmetic with the IR's meanings, simplified as it is built.

use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, Op, Type, UnaryOp};

use crate::code::{Code, Node, Pure, Ty};

/// Constants up to this size move to the outside of a sum, where an access can absorb them.
pub const SMALL_OFFSET: i64 = 2048;

impl Code {
    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.binary(BinaryOp::Add, a, b)
    }

    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        self.binary(BinaryOp::Sub, a, b)
    }

    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        self.binary(BinaryOp::Mul, a, b)
    }

    /// `base + count * stride`, where `count` is an `I32` whatever the others are.
    pub fn stepped(&mut self, base: Node, count: Node, stride: Node) -> Node {
        let count = self.convert(Conversion::Zext, count, self.number_type(base));
        let offset = self.mul(count, stride);
        self.add(base, offset)
    }

    /// An integer operation whose second operand is a constant.
    pub fn with(&mut self, op: BinaryOp, a: Node, b: i64) -> Node {
        let b = self.int_like(a, b);
        self.binary(op, a, b)
    }

    /// The absolute value of a signed integer, read as unsigned.
    pub fn magnitude(&mut self, a: Node) -> Node {
        let negated = self.with(BinaryOp::Mul, a, -1);
        self.binary(BinaryOp::Smax, a, negated)
    }

    /// An integer comparison with a constant.
    pub fn compare_with(&mut self, op: CompareOp, a: Node, b: i64) -> Node {
        let b = self.int_like(a, b);
        self.compare(op, a, b)
    }

    /// The opposite of a `Bool`.
    pub fn not(&mut self, a: Node) -> Node {
        use Pure::*;
        let (op, args) = match self.recipe(a) {
            Some((Const(_, bits), _)) => return self.constant(bits == 0),
            Some((I32Eqz, &[b])) => return b,
            Some((I32Eq, &[a, b])) => (I32Ne, [a, b]),
            Some((I32Ne, &[a, b])) => (I32Eq, [a, b]),
            Some((I32LtS, &[a, b])) => (I32LeS, [b, a]),
            Some((I32LeS, &[a, b])) => (I32LtS, [b, a]),
            Some((I32LtU, &[a, b])) => (I32LeU, [b, a]),
            Some((I32LeU, &[a, b])) => (I32LtU, [b, a]),
            _ => return self.pure(I32Eqz, &[a]),
        };
        self.pure(op, &args)
    }

    pub fn and(&mut self, a: Node, b: Node) -> Node {
        self.logic(BinaryOp::And, a, b)
    }

    pub fn or(&mut self, a: Node, b: Node) -> Node {
        self.logic(BinaryOp::Or, a, b)
    }

    /// `And`, `Or` or `Xor` of two `Bool`s.
    pub(super) fn logic(&mut self, op: BinaryOp, a: Node, b: Node) -> Node {
        let is_true = |node| self.known(node).is_some_and(|value| value.bits() == 1);
        let (a, b) = if is_true(a) { (b, a) } else { (a, b) };
        match op {
            BinaryOp::And if is_true(b) => a,
            BinaryOp::Or if is_true(b) => b,
            _ => self.binary(op, a, b),
        }
    }

    pub fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        match self.known(condition) {
            Some(known) => [b, a][usize::from(known.bits() != 0)],
            None if a == b => a,
            None => self.pure(Pure::Select(self.ty(a)), &[a, b, condition]),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: Node) -> Node {
        use Pure::*;
        if let Some(folded) = self.fold(Op::Unary(op), &[a], self.number_type(a)) {
            return folded;
        }
        let ops = match op {
            UnaryOp::Not => return self.with(BinaryOp::Xor, a, -1),
            UnaryOp::Clz => [I32Clz, I64Clz],
            UnaryOp::Ctz => [I32Ctz, I64Ctz],
            UnaryOp::Popcount => [I32Popcnt, I64Popcnt],
            UnaryOp::Fneg => [F32Neg, F64Neg],
            UnaryOp::Fabs => [F32Abs, F64Abs],
            UnaryOp::Sqrt => [F32Sqrt, F64Sqrt],
            UnaryOp::Floor => [F32Floor, F64Floor],
            UnaryOp::Ceil => [F32Ceil, F64Ceil],
            UnaryOp::Trunc => [F32Trunc, F64Trunc],
            UnaryOp::Nearest => [F32Nearest, F64Nearest],
        };
        self.by_width(ops, &[a])
    }

    pub fn compare(&mut self, op: CompareOp, a: Node, b: Node) -> Node {
        use Pure::*;
        if let Some(folded) = self.fold(Op::Compare(op), &[a, b], Type::Bool) {
            return folded;
        }
        let ops = match op {
            CompareOp::Eq => [I32Eq, I64Eq],
            CompareOp::Ne => [I32Ne, I64Ne],
            CompareOp::Slt => [I32LtS, I64LtS],
            CompareOp::Sle => [I32LeS, I64LeS],
            CompareOp::Ult => [I32LtU, I64LtU],
            CompareOp::Ule => [I32LeU, I64LeU],
            CompareOp::Feq => [F32Eq, F64Eq],
            CompareOp::Fne => [F32Ne, F64Ne],
            CompareOp::Flt => [F32Lt, F64Lt],
            CompareOp::Fle => [F32Le, F64Le],
        };
        self.by_width(ops, &[a, b])
    }

    pub fn binary(&mut self, op: BinaryOp, a: Node, b: Node) -> Node {
        use {BinaryOp::*, Pure::*};
        let folded = self.fold(Op::Binary(op), &[a, b], self.number_type(a));
        if let Some(simpler) = folded.or_else(|| self.simplify(op, a, b)) {
            return simpler;
        }
        let ops = match op {
            Add => [I32Add, I64Add],
            Sub => [I32Sub, I64Sub],
            Mul => [I32Mul, I64Mul],
            And => [I32And, I64And],
            Or => [I32Or, I64Or],
            Xor => [I32Xor, I64Xor],
            Fadd | FaddExact => [F32Add, F64Add],
            Fsub | FsubExact => [F32Sub, F64Sub],
            Fmul | FmulExact => [F32Mul, F64Mul],
            Fdiv => [F32Div, F64Div],
            Shl | Sshr | Ushr => return self.shift(op, a, b),
            SmulHigh | UmulHigh => return self.multiply_high(op == SmulHigh, a, b),
            Sdiv | Udiv => return self.divide(op == Sdiv, a, b),
            Srem | Urem => {
                let quotient = self.binary(if op == Srem { Sdiv } else { Udiv }, a, b);
                let whole = self.mul(quotient, b);
                return self.sub(a, whole);
            }
            Smin | Smax | Umin | Umax => {
                let less = if matches!(op, Smin | Smax) { CompareOp::Slt } else { CompareOp::Ult };
                let less = self.compare(less, a, b);
                let (a, b) = if matches!(op, Smin | Umin) { (a, b) } else { (b, a) };
                return self.select(less, a, b);
            }
            Fmin | Fmax => {
                let (ty, vectors) = (self.number_type(a), [a, b].map(|value| self.splat(value)));
                let result = self.float_extreme(op, ty, vectors[0], vectors[1], false);
                return self.unsplat(ty, result);
            }
        };
        self.by_width(ops, &[a, b])
    }

    /// A sum as a variable part and a small constant.
    pub fn split_offset(&self, node: Node) -> (Node, i64) {
        if let Some((Pure::I32Add | Pure::I64Add, &[a, b])) = self.recipe(node)
            && let Some(offset) = self.known(b).map(|b| b.signed())
            && (-SMALL_OFFSET..SMALL_OFFSET).contains(&offset)
        {
            return (a, offset);
        }
        (node, 0)
    }

    fn by_width(&mut self, ops: [Pure; 2], args: &[Node]) -> Node {
        self.pure(ops[usize::from(matches!(self.ty(args[0]), Ty::I64 | Ty::F64))], args)
    }

    fn simplify(&mut self, op: BinaryOp, a: Node, b: Node) -> Option<Node> {
        use BinaryOp::*;
        if matches!(op, Add | Mul | And | Or | Xor) && self.known(a).is_some() {
            return Some(self.binary(op, b, a));
        }
        let ((a_rest, a_offset), (b_rest, b_offset)) = (self.split_offset(a), self.split_offset(b));
        Some(match (op, self.known(b).map(|b| b.signed())) {
            (Add | Sub | Or | Xor | Shl | Sshr | Ushr, Some(0)) => a,
            (Mul | Sdiv | Udiv, Some(1)) | (And, Some(-1)) => a,
            (Mul | And, Some(0)) => b,
            (And | Or | Smin | Smax | Umin | Umax, _) if a == b => a,
            (Sub | Xor, _) if a == b => self.int_like(a, 0),
            (Sub, Some(k)) => self.with(Add, a, k.wrapping_neg()),
            (Add, Some(k)) if a_offset != 0 => self.with(Add, a_rest, a_offset.wrapping_add(k)),
            (Add | Sub, None) if a_offset != 0 || b_offset != 0 => {
                let rest = self.binary(op, a_rest, b_rest);
                self.with(
                    Add,
                    rest,
                    if op == Add { a_offset + b_offset } else { a_offset - b_offset },
                )
            }
            (Mul | Shl, Some(_)) if a_offset != 0 => {
                let offset = self.int_like(a, a_offset);
                let (rest, offset) = (self.binary(op, a_rest, b), self.binary(op, offset, b));
                self.add(rest, offset)
            }
            _ => return None,
        })
    }

    /// Whether a shift by `count` leaves some of `bits` bits, and the count to use in that case.
    pub fn shift_count(&mut self, op: BinaryOp, count: Node, bits: u32) -> (Node, Node) {
        let count = self.convert(Conversion::Wrap, count, Type::I32);
        let masked = matches!(self.recipe(count), Some((Pure::I32And, &[_, mask]))
            if self.known(mask).is_some_and(|mask| mask.bits() < bits.into()));
        match op {
            _ if masked => (self.constant(true), count),
            BinaryOp::Sshr => {
                (self.constant(true), self.with(BinaryOp::Umin, count, (bits - 1).into()))
            }
            _ => (self.compare_with(CompareOp::Ult, count, bits.into()), count),
        }
    }

    fn shift(&mut self, op: BinaryOp, a: Node, count: Node) -> Node {
        let ty = self.number_type(a);
        let (in_range, count) = self.shift_count(op, count, ty.bits());
        let count = self.convert(Conversion::Zext, count, ty);
        let ops = match op {
            BinaryOp::Shl => [Pure::I32Shl, Pure::I64Shl],
            BinaryOp::Sshr => [Pure::I32ShrS, Pure::I64ShrS],
            _ => [Pure::I32ShrU, Pure::I64ShrU],
        };
        let (shifted, zero) = (self.by_width(ops, &[a, count]), self.int_like(a, 0));
        self.select(in_range, shifted, zero)
    }

    /// WebAssembly traps on a divisor of 0, and of -1 when signed, so those divide by 1.
    fn divide(&mut self, signed: bool, a: Node, b: Node) -> Node {
        let (by_zero, minus_one) = (self.compare_with(CompareOp::Eq, b, 0), self.int_like(a, -1));
        let (zero, one) = (self.int_like(a, 0), self.int_like(a, 1));
        let (special, answer, ops) = if signed {
            let (next, negated) = (self.add(b, one), self.sub(zero, a));
            let special = self.compare_with(CompareOp::Ule, next, 1);
            (special, self.select(by_zero, minus_one, negated), [Pure::I32DivS, Pure::I64DivS])
        } else {
            (by_zero, minus_one, [Pure::I32DivU, Pure::I64DivU])
        };
        let divisor = self.select(special, one, b);
        let quotient = self.by_width(ops, &[a, divisor]);
        self.select(special, answer, quotient)
    }

    fn multiply_high(&mut self, signed: bool, a: Node, b: Node) -> Node {
        use BinaryOp::{And, Sshr, Ushr};
        if self.ty(a) == Ty::I32 {
            let extend = if signed { Conversion::Sext } else { Conversion::Zext };
            let [a, b] = [a, b].map(|value| self.convert(extend, value, Type::I64));
            let product = self.mul(a, b);
            let high = self.with(Ushr, product, 32);
            return self.convert(Conversion::Wrap, high, Type::I32);
        }
        let mut halves =
            |value| (self.with(And, value, u32::MAX.into()), self.with(Ushr, value, 32));
        let ((a_low, a_high), (b_low, b_high)) = (halves(a), halves(b));
        let mut multiply_add = |x, y, carry| {
            let product = self.mul(x, y);
            let sum = match carry {
                Some(carry) => self.add(product, carry),
                None => product,
            };
            (sum, self.with(And, sum, u32::MAX.into()), self.with(Ushr, sum, 32))
        };
        let (_, _, carry) = multiply_add(a_low, b_low, None);
        let (_, middle, first_carry) = multiply_add(a_high, b_low, Some(carry));
        let (_, _, second_carry) = multiply_add(a_low, b_high, Some(middle));
        let (high, _, _) = multiply_add(a_high, b_high, Some(first_carry));
        let mut high = self.add(high, second_carry);
        if signed {
            for (negative, other) in [(a, b), (b, a)] {
                let sign = self.with(Sshr, negative, 63);
                let excess = self.binary(And, sign, other);
                high = self.sub(high, excess);
            }
        }
        high
    }

    /// `Fmin` or `Fmax` of two vectors. `pmin` and `pmax` give their first operand for a NaN or
    /// a tie, so the other cases are mended afterwards unless a constant rules them out.
    pub fn float_extreme(
        &mut self,
        op: BinaryOp,
        ty: Type,
        a: Node,
        b: Node,
        a_is_number: bool,
    ) -> Node {
        use Pure::*;
        let (max, wide) = (op == BinaryOp::Fmax, usize::from(ty == Type::F64));
        let pick = if max { [F32x4PMax, F64x2PMax] } else { [F32x4PMin, F64x2PMin] }[wide];
        for (constant, other) in [(a, b), (b, a)] {
            let wins_ties = |bytes: &[u8]| {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                let value = cuda2wasm_ir::Const::new(ty, bits).float();
                !value.is_nan() && (value != 0.0 || value.is_sign_positive() == max)
            };
            if let Some((V128Const(bytes), _)) = self.recipe(constant)
                && bytes.chunks(4 << wide).all(wins_ties)
            {
                return self.pure(pick, &[constant, other]);
            }
        }
        let picked = self.pure(pick, &[a, b]);
        // Zeros of different signs tie, and are then combined bit by bit.
        let [test, guard, combine] = match max {
            true => [[F32x4Ne, F64x2Ne][wide], V128Or, V128And],
            false => [[F32x4Eq, F64x2Eq][wide], V128And, V128Or],
        };
        let test = self.pure(test, &[a, b]);
        let other = self.pure(guard, &[test, b]);
        let picked = self.pure(combine, &[picked, other]);
        if a_is_number {
            return picked;
        }
        let a_is_number = self.pure([F32x4Eq, F64x2Eq][wide], &[a, a]);
        self.pure(Blend, &[picked, b, a_is_number])
    }
}
