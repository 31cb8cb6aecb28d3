//! What is known about the bits of an integer.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::abi::MAX_THREADS;
use cuda2wasm_ir::{
    BinaryOp, Block, Const, Conversion, Function, Inst, MemType, Op, Special, Type, UnaryOp, Value,
};
use rustc_hash::FxHashMap;

use super::{Expr, Exprs};

/// Where the facts about an operation's arguments come from.
pub trait Arguments {
    fn bits(&self, value: Value) -> Bits;
    fn constant_of(&self, value: Value) -> Option<Const>;
    fn ty(&self, value: Value) -> Type;
}

/// The 32-bit integers of a function that lie within `-2^bits..2^bits`, and whether each can be
/// negative.
pub fn small_integers(function: &Function, bits: u32) -> FxHashMap<Value, bool> {
    let mut table = Table { function, exprs: Exprs::new(function), bits: SecondaryMap::new() };
    table.fill(&function.body);
    let words = table.bits.keys().filter(|&value| function.types[value] == Type::I32);
    let small = words.filter(|&value| table.bits(value).sign_copies >= 31 - bits);
    small.map(|value| (value, !table.bits(value).is_non_negative(Type::I32))).collect()
}

struct Table<'a> {
    function: &'a Function,
    exprs: Exprs,
    bits: SecondaryMap<Value, Bits>,
}

impl Table<'_> {
    fn fill(&mut self, block: &Block) {
        for inst in &block.insts {
            inst.blocks.iter().for_each(|inner| self.fill(inner));
            for (index, &result) in inst.results.iter().enumerate() {
                self.bits[result] = match inst.op.is_pure() {
                    true => Bits::of(self.exprs[result], self),
                    false => Bits::of_result(inst, index, self),
                };
            }
        }
    }
}

impl Arguments for Table<'_> {
    fn bits(&self, value: Value) -> Bits {
        self.bits[value].within(self.ty(value))
    }

    fn constant_of(&self, value: Value) -> Option<Const> {
        self.exprs.constant(value)
    }

    fn ty(&self, value: Value) -> Type {
        self.function.types[value]
    }
}

#[derive(Clone, Copy)]
pub struct Bits {
    /// The bits that may be one. Read as a number, it is also an upper bound.
    pub ones: u64,
    /// How many bits below the top one are copies of it.
    pub sign_copies: u32,
}

impl Default for Bits {
    fn default() -> Self {
        Self::masked(u64::MAX)
    }
}

impl Bits {
    fn masked(ones: u64) -> Self {
        Self { ones, sign_copies: 0 }
    }

    /// For a number up to `bound` with some low bits zero. No bound means that it may wrap.
    fn at_most(bound: Option<u64>, low_zeros: u32) -> Self {
        let up_to_top_bit = bound.map_or(u64::MAX, |n| u64::MAX.unbounded_shr(n.leading_zeros()));
        Self::masked(up_to_top_bit & u64::MAX.unbounded_shl(low_zeros))
    }

    fn either(self, other: Self) -> Self {
        Self { ones: self.ones | other.ones, sign_copies: self.sign_copies.min(other.sign_copies) }
    }

    /// The same facts, for a value of this type.
    pub fn within(self, ty: Type) -> Self {
        let ones = Const::new(ty, self.ones).bits();
        let high_zeros = ones.leading_zeros() - (64 - ty.bits());
        Self { ones, sign_copies: self.sign_copies.max(high_zeros.saturating_sub(1)) }
    }

    pub fn is_non_negative(self, ty: Type) -> bool {
        self.ones >> (ty.bits() - 1) == 0
    }

    /// For a result of an instruction that is not pure.
    pub fn of_result(inst: &Inst, index: usize, known: &impl Arguments) -> Self {
        match inst.op {
            Op::Load(access) => match access.ty {
                MemType::U8 | MemType::U16 => Self::masked((1 << (8 * access.ty.size())) - 1),
                MemType::S8 | MemType::S16 => {
                    Self { ones: u64::MAX, sign_copies: 32 - 8 * access.ty.size() }
                }
                _ => Self::default(),
            },
            Op::If => {
                let [a, b] = [0, 1].map(|arm| known.bits(inst.blocks[arm].yields[index]));
                a.either(b)
            }
            _ => Self::default(),
        }
    }

    pub fn of(expr: Expr, known: &impl Arguments) -> Self {
        match expr {
            Expr::Const(value) => {
                let magnitude = value.signed() ^ (value.signed() >> 63);
                let sign_copies = magnitude.leading_zeros() - (65 - value.ty().bits());
                Self { ones: value.bits(), sign_copies }
            }
            Expr::Special(special) => {
                let largest = match special {
                    Special::ThreadIdx(_) | Special::ThreadRank => MAX_THREADS - 1,
                    Special::BlockDim(_) => MAX_THREADS,
                    _ => i32::MAX as u32,
                };
                Self::at_most(Some(largest.into()), 0)
            }
            Expr::Unary(UnaryOp::Clz | UnaryOp::Ctz | UnaryOp::Popcount, _) => Self::masked(127),
            Expr::Convert(op, a, _) => {
                let Self { ones, sign_copies } = known.bits(a);
                match op {
                    Conversion::Zext => Self::masked(ones),
                    Conversion::Sext => {
                        Self { ones: ones as i32 as u64, sign_copies: sign_copies + 32 }
                    }
                    Conversion::Wrap => Self { ones, sign_copies: sign_copies.saturating_sub(32) },
                    _ => Self::default(),
                }
            }
            Expr::Select(_, a, b) => known.bits(a).either(known.bits(b)),
            Expr::Binary(BinaryOp::Sub, a, b)
                if let Some(limit) = known.constant_of(a)
                    && (known.bits(b).ones..i32::MAX as u64).contains(&limit.bits()) =>
            {
                Self::at_most(Some(limit.bits()), 0)
            }
            Expr::Binary(op, a, b) if known.ty(a).is_int() => {
                Self::binary(op, known.bits(a), known.bits(b), known.constant_of(b), known.ty(a))
            }
            _ => Self::default(),
        }
    }

    fn binary(op: BinaryOp, a: Self, b: Self, constant: Option<Const>, ty: Type) -> Self {
        use BinaryOp::*;
        let (a_zeros, b_zeros) = (a.ones.trailing_zeros(), b.ones.trailing_zeros());
        let after_carry = a.either(b).sign_copies.saturating_sub(1);
        let non_zero = constant.map(Const::bits).filter(|&bits| bits != 0);
        match (op, constant.map(|count| count.bits() as u32)) {
            (And, _) => Self { ones: a.ones & b.ones, ..a.either(b) },
            (Or | Xor | Umax | Smin, _) => a.either(b),
            (Smax, _) if a.is_non_negative(ty) || b.is_non_negative(ty) => {
                Self::masked(a.either(b).ones & !(1 << (ty.bits() - 1)))
            }
            (Umin, _) => Self::at_most(Some(a.ones.min(b.ones)), 0),
            (Add, _) => {
                let sum = Self::at_most(a.ones.checked_add(b.ones), a_zeros.min(b_zeros));
                Self { sign_copies: after_carry, ..sum }
            }
            (Sub, _) => {
                Self { sign_copies: after_carry, ..Self::at_most(None, a_zeros.min(b_zeros)) }
            }
            (Mul, _) => Self::at_most(a.ones.checked_mul(b.ones), a_zeros + b_zeros),
            (Udiv, _) if let Some(divisor) = non_zero => Self::at_most(Some(a.ones / divisor), 0),
            (Urem, _) => Self::at_most(Some(non_zero.map_or(a.ones, |n| a.ones.min(n - 1))), 0),
            (Shl, Some(count)) => Self {
                ones: a.ones.unbounded_shl(count),
                sign_copies: a.sign_copies.saturating_sub(count),
            },
            (Ushr, Some(count)) => Self::masked(a.ones.unbounded_shr(count)),
            (Ushr, None) => Self::at_most(Some(a.ones), 0),
            (Sshr, Some(count)) => {
                let sign_copies = a.sign_copies.saturating_add(count).min(ty.bits() - 1);
                Self { ones: u64::MAX, sign_copies }
            }
            _ => Self::default(),
        }
    }
}
