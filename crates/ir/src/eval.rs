//! The value of each arithmetic operation: one definition for folding, `constexpr` and the
//! interpreter.

use crate::{AtomicOp, BinaryOp, CompareOp, Const, Conversion, Op, ShuffleMode, Type, UnaryOp};

/// The result, of type `ty`, of an operation that needs nothing but its arguments.
pub fn apply(op: Op, args: &[Const], ty: Type) -> Option<Const> {
    Some(match (op, args) {
        (Op::Const(value), []) => value,
        (Op::Unary(op), &[a]) => unary(op, a),
        (Op::Binary(op), &[a, b]) => binary(op, a, b),
        (Op::Compare(op), &[a, b]) => compare(op, a, b).into(),
        (Op::Convert(op), &[a]) => convert(op, a, ty),
        (Op::Select, &[condition, a, b]) => [b, a][condition.bits() as usize],
        (Op::MulAdd | Op::Fma, &[a, b, c]) => fma(a, b, c),
        _ => return None,
    })
}

/// See [`UnaryOp`].
#[inline]
pub fn unary(op: UnaryOp, a: Const) -> Const {
    let (ty, bits) = (a.ty(), a.bits());
    let sign = 1 << (ty.bits() - 1);
    let float = |f: fn(f64) -> f64| Const::from_float(ty, f(a.float())).bits();
    let result = match op {
        UnaryOp::Not => !bits,
        UnaryOp::Clz => (bits.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::Ctz => bits.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::Popcount => bits.count_ones().into(),
        UnaryOp::Fneg => bits ^ sign,
        UnaryOp::Fabs => bits & !sign,
        UnaryOp::Sqrt => float(f64::sqrt),
        UnaryOp::Floor => float(f64::floor),
        UnaryOp::Ceil => float(f64::ceil),
        UnaryOp::Trunc => float(f64::trunc),
        UnaryOp::Nearest => float(f64::round_ties_even),
    };
    Const::new(ty, result)
}

/// See [`BinaryOp`].
#[inline]
pub fn binary(op: BinaryOp, a: Const, b: Const) -> Const {
    let (ty, width) = (a.ty(), a.ty().bits());
    let (ua, ub, sa, sb) = (a.bits(), b.bits(), a.signed(), b.signed());
    // `f64` has over twice the precision of `f32`, so rounding twice equals rounding once.
    let float = |f: fn(f64, f64) -> f64| Const::from_float(ty, f(a.float(), b.float())).bits();
    let result = match op {
        BinaryOp::Add => ua.wrapping_add(ub),
        BinaryOp::Sub => ua.wrapping_sub(ub),
        BinaryOp::Mul => ua.wrapping_mul(ub),
        BinaryOp::SmulHigh => ((i128::from(sa) * i128::from(sb)) >> width) as u64,
        BinaryOp::UmulHigh => ((u128::from(ua) * u128::from(ub)) >> width) as u64,
        BinaryOp::Sdiv | BinaryOp::Udiv if ub == 0 => u64::MAX,
        BinaryOp::Srem | BinaryOp::Urem if ub == 0 => ua,
        BinaryOp::Sdiv => sa.wrapping_div(sb) as u64,
        BinaryOp::Udiv => ua / ub,
        BinaryOp::Srem => sa.wrapping_rem(sb) as u64,
        BinaryOp::Urem => ua % ub,
        BinaryOp::Smin => sa.min(sb) as u64,
        BinaryOp::Smax => sa.max(sb) as u64,
        BinaryOp::Umin => ua.min(ub),
        BinaryOp::Umax => ua.max(ub),
        BinaryOp::And => ua & ub,
        BinaryOp::Or => ua | ub,
        BinaryOp::Xor => ua ^ ub,
        BinaryOp::Shl => ua.unbounded_shl(ub as u32),
        BinaryOp::Sshr => sa.unbounded_shr(ub as u32) as u64,
        BinaryOp::Ushr => ua.unbounded_shr(ub as u32),
        BinaryOp::Fadd | BinaryOp::FaddExact => float(|a, b| a + b),
        BinaryOp::Fsub | BinaryOp::FsubExact => float(|a, b| a - b),
        BinaryOp::Fmul | BinaryOp::FmulExact => float(|a, b| a * b),
        BinaryOp::Fdiv => float(|a, b| a / b),
        BinaryOp::Fmin | BinaryOp::Fmax if a.float().is_nan() => ub,
        BinaryOp::Fmin | BinaryOp::Fmax if b.float().is_nan() => ua,
        BinaryOp::Fmin => float(|a, b| std::cmp::min_by(a, b, f64::total_cmp)),
        BinaryOp::Fmax => float(|a, b| std::cmp::max_by(a, b, f64::total_cmp)),
    };
    Const::new(ty, result)
}

/// See [`CompareOp`].
#[inline]
pub fn compare(op: CompareOp, a: Const, b: Const) -> bool {
    match op {
        CompareOp::Eq => a.bits() == b.bits(),
        CompareOp::Ne => a.bits() != b.bits(),
        CompareOp::Slt => a.signed() < b.signed(),
        CompareOp::Sle => a.signed() <= b.signed(),
        CompareOp::Ult => a.bits() < b.bits(),
        CompareOp::Ule => a.bits() <= b.bits(),
        CompareOp::Feq => a.float() == b.float(),
        CompareOp::Fne => a.float() != b.float(),
        CompareOp::Flt => a.float() < b.float(),
        CompareOp::Fle => a.float() <= b.float(),
    }
}

/// See [`Conversion`].
#[inline]
pub fn convert(op: Conversion, a: Const, to: Type) -> Const {
    use Conversion::*;
    let bits = match (op, to) {
        (Zext | Wrap | Bitcast | PtrToInt | IntToPtr, _) => a.bits(),
        (Sext, _) => a.signed() as u64,
        (SintToFloat, Type::F32) => (a.signed() as f32).to_bits().into(),
        (SintToFloat, _) => (a.signed() as f64).to_bits(),
        (UintToFloat, Type::F32) => (a.bits() as f32).to_bits().into(),
        (UintToFloat, _) => (a.bits() as f64).to_bits(),
        (FloatToSint | FloatToUint, _) if a.float().is_nan() => {
            u64::from((a.ty(), to) != (Type::F32, Type::I32)) << (to.bits() - 1)
        }
        (FloatToSint, Type::I32) => a.float() as i32 as u64,
        (FloatToSint, _) => a.float() as i64 as u64,
        (FloatToUint, Type::I32) => (a.float() as u32).into(),
        (FloatToUint, _) => a.float() as u64,
        (RoundSmall, _) => {
            let bias = rounding_bias(a.ty());
            binary(BinaryOp::Fadd, a, bias).bits().wrapping_sub(bias.bits())
        }
        (FloatResize, _) => Const::from_float(to, a.float()).bits(),
    };
    Const::new(to, bits)
}

/// The float that, added to a small one, leaves the nearest integer in the low bits of the sum.
pub fn rounding_bias(ty: Type) -> Const {
    let fraction_bits = if ty == Type::F32 { 23 } else { 52 };
    Const::from_float(ty, 1.5 * (1u64 << fraction_bits) as f64)
}

/// `a * b + c`, rounded once.
#[inline]
pub fn fma(a: Const, b: Const, c: Const) -> Const {
    match a.ty() {
        Type::F32 => (a.float() as f32).mul_add(b.float() as f32, c.float() as f32).into(),
        _ => a.float().mul_add(b.float(), c.float()).into(),
    }
}

/// What an atomic stores, given what it found and the arguments after its pointer.
pub fn atomic(op: AtomicOp, old: Const, operands: &[Const]) -> Const {
    let (ty, operand) = (old.ty(), operands[0]);
    match op {
        AtomicOp::Inc if old.bits() >= operand.bits() => Const::new(ty, 0),
        AtomicOp::Inc => Const::new(ty, old.bits() + 1),
        AtomicOp::Dec if old.bits() == 0 || old.bits() > operand.bits() => operand,
        AtomicOp::Dec => Const::new(ty, old.bits() - 1),
        AtomicOp::Cas if old == operand => operands[1],
        AtomicOp::Cas => old,
        _ => atomic_as_binary(op).map_or(operand, |op| binary(op, old, operand)),
    }
}

/// The operation that an atomic applies to the old value and its operand, if it is one.
pub fn atomic_as_binary(op: AtomicOp) -> Option<BinaryOp> {
    Some(match op {
        AtomicOp::Add => BinaryOp::Add,
        AtomicOp::Fadd => BinaryOp::FaddExact,
        AtomicOp::And => BinaryOp::And,
        AtomicOp::Or => BinaryOp::Or,
        AtomicOp::Xor => BinaryOp::Xor,
        AtomicOp::Smin => BinaryOp::Smin,
        AtomicOp::Smax => BinaryOp::Smax,
        AtomicOp::Umin => BinaryOp::Umin,
        AtomicOp::Umax => BinaryOp::Umax,
        AtomicOp::Inc | AtomicOp::Dec | AtomicOp::Exchange | AtomicOp::Cas => return None,
    })
}

/// The lane that lane `own` reads in a shuffle, computed as PTX's `shfl.sync` does.
pub fn shuffle_source(mode: ShuffleMode, own: u32, lane: u32, width: u32) -> u32 {
    let (lane, segment) = (lane & 31, 32u32.wrapping_sub(width) & 31);
    let (first, last) = (own & segment, own & segment | 31 & !segment);
    let source = match mode {
        ShuffleMode::Index => Some(first | lane & !segment),
        ShuffleMode::Up => own.checked_sub(lane).filter(|&source| source >= first),
        ShuffleMode::Down => Some(own + lane),
        ShuffleMode::Xor => Some(own ^ lane),
    };
    source.filter(|&source| source <= last).unwrap_or(own)
}
