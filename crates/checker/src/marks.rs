//! What is known of a value: the object that it points into, or which of its bits are undefined.

use std::hash::Hash;

use cuda2wasm_ir::{BinaryOp, CompareOp, Const, Conversion, Op, Type, UnaryOp, eval};
use rustc_hash::FxHashMap;

use crate::objects::ObjectId;
use crate::sites::Site;

/// Past this many origins and taints, new ones are kept in less detail.
const MAX_DETAILED: usize = 1 << 16;

/// Of a register, or of a byte of shared or local memory. The default is a defined value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark(u32);

pub type Word = cuda2wasm_interp::Word<Mark>;

impl Mark {
    pub const CLEAN: Self = Self(0);
    /// What a faulty access gave. It has been reported, and so is nothing that follows from it.
    pub const SPOILED: Self = Self(Self::FIRST_TAINT);
    /// A byte that has never been written.
    pub const UNSET: Self = Self(u32::MAX);
    const FIRST_TAINT: u32 = 1 << 31;

    #[inline]
    pub fn pointing_into(object: ObjectId) -> Self {
        Self(object.0 + 1)
    }

    #[inline]
    pub fn object(self) -> Option<ObjectId> {
        (1..Self::FIRST_TAINT).contains(&self.0).then(|| ObjectId(self.0 - 1))
    }

    #[inline]
    pub fn is_tainted(self) -> bool {
        self.0 >= Self::FIRST_TAINT
    }
}

/// Where an undefined value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Spoiled,
    /// A read of memory that had not been written.
    Read {
        site: Site,
        object: ObjectId,
        address: Option<u64>,
    },
    /// A shuffle from a lane that took no part.
    Shuffle {
        site: Site,
        lane: u32,
        mask: u32,
    },
}

/// Gives each distinct value a number.
struct Interner<T> {
    values: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Copy + Eq + Hash> Interner<T> {
    fn starting_with(first: T) -> Self {
        Self { values: vec![first], numbers: [(first, 0)].into_iter().collect() }
    }

    /// `vague` stands in for a new value once there are many.
    fn number(&mut self, value: T, vague: T) -> u32 {
        let fits = self.values.len() < MAX_DETAILED || self.numbers.contains_key(&value);
        *self.numbers.entry(if fits { value } else { vague }).or_insert_with_key(|&value| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}

/// The meaning of each tainted mark: an origin, and the bits that are undefined.
pub struct Taints {
    origins: Interner<Origin>,
    taints: Interner<(u32, u64)>,
}

impl Taints {
    pub fn new() -> Self {
        let origins = Interner::starting_with(Origin::Spoiled);
        Self { origins, taints: Interner::starting_with((0, u64::MAX)) }
    }

    /// The mark of a value that is wholly undefined.
    pub fn add(&mut self, origin: Origin) -> Mark {
        let vague = match origin {
            Origin::Read { site, object, .. } => Origin::Read { site, object, address: None },
            other => other,
        };
        let origin = self.origins.number(origin, vague);
        self.mark(origin, u64::MAX)
    }

    fn mark(&mut self, origin: u32, undefined: u64) -> Mark {
        match undefined {
            0 => Mark::CLEAN,
            _ => Mark(Mark::FIRST_TAINT + self.taints.number((origin, undefined), (origin, !0))),
        }
    }

    fn taint(&self, mark: Mark) -> (u32, u64) {
        self.taints.values[(mark.0 - Mark::FIRST_TAINT) as usize]
    }

    pub fn origin(&self, mark: Mark) -> Origin {
        self.origins.values[self.taint(mark).0 as usize]
    }

    pub fn undefined(&self, mark: Mark) -> u64 {
        if mark.is_tainted() { self.taint(mark).1 } else { 0 }
    }

    /// A mark with the origin of a tainted one, and these undefined bits.
    pub fn with_bits(&mut self, mark: Mark, undefined: u64) -> Mark {
        self.mark(self.taint(mark).0, undefined)
    }

    /// The mark of one byte of a value.
    pub fn byte(&mut self, mark: Mark, index: usize) -> Mark {
        self.with_bits(mark, self.undefined(mark) >> (8 * index) & 0xff)
    }

    /// The mark of a value made of `parts`, each of `width` bits, lowest first.
    pub fn assemble(&mut self, parts: &[Mark], width: u32) -> Mark {
        let Some(&first) = parts.iter().find(|part| part.is_tainted()) else { return Mark::CLEAN };
        let bits = parts.iter().rev().map(|&part| self.undefined(part) & ((1 << width) - 1));
        self.with_bits(first, bits.fold(0, |above, bits| above << width | bits))
    }

    /// The mark of a result of type `ty`.
    #[inline]
    pub fn propagate(&mut self, op: Op, ty: Type, args: &[Word]) -> Mark {
        if let (Op::Select, [condition, a, b]) = (op, args)
            && !condition.mark.is_tainted()
        {
            return if condition.bits != 0 { a.mark } else { b.mark };
        }
        let Some(tainted) = args.iter().find(|arg| arg.mark.is_tainted()) else {
            return Mark::CLEAN;
        };
        let operand = |arg: &Word| (arg.bits, self.undefined(arg.mark));
        let undefined = undefined_bits(op, ty, operand(&args[0]), operand(&args[args.len() - 1]));
        self.with_bits(tainted.mark, Const::new(ty, undefined).bits())
    }
}

/// The undefined bits of a result, from the value and the undefined bits of its first and last
/// argument. It is exact where code packs or masks bits, and otherwise takes them all.
fn undefined_bits(op: Op, ty: Type, (a, in_a): (u64, u64), (b, in_b): (u64, u64)) -> u64 {
    use BinaryOp::{Add, And, Mul, Or, Shl, Sshr, Sub, Ushr, Xor};
    use Conversion::{Bitcast, IntToPtr, PtrToInt, Sext, Wrap, Zext};
    let either = in_a | in_b;
    match op {
        Op::Unary(UnaryOp::Not) | Op::Binary(Xor) => either,
        Op::Convert(Zext | Wrap | Bitcast | PtrToInt | IntToPtr) => either,
        Op::Convert(Sext) => either as i32 as u64,
        Op::Binary(And) => either & (a | in_a) & (b | in_b),
        Op::Binary(Or) => either & (!a | in_a) & (!b | in_b),
        Op::Binary(shift @ (Shl | Sshr | Ushr)) if in_b == 0 => {
            eval::binary(shift, Const::new(ty, in_a), Const::new(ty, b)).bits()
        }
        Op::Binary(Mul) if a | in_a == 0 || b | in_b == 0 => 0,
        // A carry moves only upward.
        Op::Binary(Add | Sub | Mul) => either | either.wrapping_neg(),
        Op::Compare(CompareOp::Eq | CompareOp::Ne) if (a ^ b) & !either != 0 => 0,
        _ => u64::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bit_that_counts_as_defined_does_not_depend_on_undefined_ones() {
        use BinaryOp::{Add, And, Mul, Or, Shl, Sshr, Sub, Udiv, Ushr, Xor};
        let ops = [Add, And, Mul, Or, Shl, Sshr, Sub, Udiv, Ushr, Xor].map(Op::Binary);
        let ops = [&ops[..], &[CompareOp::Eq, CompareOp::Ult].map(Op::Compare)].concat();
        let (mut random, mut defined) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let op = ops[random.usize(..ops.len())];
            let mut sparse = || u64::from(random.u32(..).unbounded_shr(random.u32(..40)));
            let [a, in_a, b, in_b, other_a, other_b] = [(); 6].map(|()| sparse());
            let result = |a, b| {
                let args = [a, b].map(|bits| Const::new(Type::I32, bits));
                eval::apply(op, &args, Type::I32).unwrap().bits()
            };
            let undefined = undefined_bits(op, Type::I32, (a, in_a), (b, in_b));
            let changed = result(a, b) ^ result(a ^ other_a & in_a, b ^ other_b & in_b);
            assert_eq!(changed & !undefined, 0, "{op:?} {a:x} {in_a:x} {b:x} {in_b:x}");
            defined += u32::from(undefined as u32 != u32::MAX);
        }
        assert!(defined > 5000, "{defined}");
    }
}
