//! Varying conditions, and the set of lanes that are running.

use cuda2wasm_ir::{BinaryOp, CompareOp, Type, eval};

use super::{Bounded, Lanes, Simd, Vectors, lane_size};
use crate::code::{Node, Pure};

/// A condition in each lane, with two scalar tests that are much cheaper than the vectors when it
/// compares indexes. Either may be false without the opposite being true.
#[derive(Clone, Debug)]
pub struct Mask {
    pub vectors: Vectors,
    /// If this holds, the condition holds for every thread of the step.
    pub all: Node,
    /// If this holds, the condition holds for none.
    pub none: Node,
    /// A lane, which may lie past the step, and the answer that it alone gives.
    pub lone: Option<(Node, bool)>,
}

/// The lanes that are running. There is always at least one.
#[derive(Clone, Debug)]
pub enum Active {
    All,
    /// As a mask for each lane, and as a bit for each.
    Some {
        vectors: Vectors,
        bits: Node,
    },
}

impl Simd<'_> {
    pub(super) fn unknown_mask(&mut self, vectors: Vectors) -> Mask {
        let unknown = self.code.constant(false);
        Mask { vectors, all: unknown, none: unknown, lone: None }
    }

    /// Any `Bool` as a mask.
    pub fn mask(&mut self, value: &Lanes) -> Mask {
        match *value {
            Lanes::Mask(ref mask) => mask.clone(),
            _ => {
                let (all, vectors) = (value.base(), self.vectors(value, Type::Bool));
                Mask { vectors, all, none: self.code.not(all), lone: None }
            }
        }
    }

    pub fn invert(&mut self, mask: &Mask) -> Mask {
        let vectors = mask.vectors.iter().map(|&vector| self.not(vector)).collect();
        let lone = mask.lone.map(|(lane, answer)| (lane, !answer));
        Mask { vectors, all: mask.none, none: mask.all, lone }
    }

    pub(super) fn logic(&mut self, op: BinaryOp, a: &Mask, b: &Mask) -> Mask {
        match op {
            BinaryOp::And => Mask {
                vectors: self.intersect(&a.vectors, &b.vectors),
                all: self.code.and(a.all, b.all),
                none: self.code.or(a.none, b.none),
                lone: self.lone_within(a, b).or_else(|| self.lone_within(b, a)),
            },
            BinaryOp::Or => {
                let (a, b) = (self.invert(a), self.invert(b));
                let neither = self.logic(BinaryOp::And, &a, &b);
                self.invert(&neither)
            }
            _ => {
                let vectors = self.map(Pure::V128Xor, &[&a.vectors, &b.vectors]);
                self.unknown_mask(vectors)
            }
        }
    }

    /// The one lane for which `mask` holds, if `other` is the same in all and holds too.
    fn lone_within(&mut self, mask: &Mask, other: &Mask) -> Option<(Node, bool)> {
        let (lane, true) = mask.lone? else { return None };
        let nowhere = self.code.word(self.width);
        (other.none == self.code.not(other.all))
            .then(|| (self.code.select(other.all, lane, nowhere), true))
    }

    pub(super) fn compare(&mut self, op: CompareOp, args: [&Lanes; 2], ty: Type) -> Mask {
        use {CompareOp::*, Pure::*};
        if let Some(bits) = self.known_comparison(op, args, ty) {
            let vectors = self
                .gather(Type::I32, |simd, lane| simd.code.constant(-((bits >> lane & 1) as i32)));
            let (all, none) = (
                self.code.constant(bits.count_ones() == self.width),
                self.code.constant(bits == 0),
            );
            let lone = bits.is_power_of_two().then(|| (self.code.word(bits.ilog2()), true));
            return Mask { vectors, all, none, lone };
        }
        let [mut a, mut b] = args.map(|arg| self.vectors(arg, ty));
        if ty == Type::I64 && matches!(op, Ult | Ule) {
            let sign = self.splat_constant(i64::MIN);
            [a, b] = [a, b].map(|vectors| self.map_with(V128Xor, &vectors, sign));
        }
        // Only "equal" and "less" are single instructions, and a negation is usually absorbed.
        let (instructions, negated) = match op {
            Eq | Ne => ([I32x4Eq, I64x2Eq], op == Ne),
            Slt | Sle => ([I32x4LtS, I64x2LtS], op == Sle),
            Ult | Ule if ty == Type::I64 => ([I64x2LtS; 2], op == Ule),
            Ult | Ule => ([I32x4LeU; 2], op == Ult),
            Feq => ([F32x4Eq, F64x2Eq], false),
            Fne => ([F32x4Ne, F64x2Ne], false),
            Flt => ([F32x4Lt, F64x2Lt], false),
            Fle => ([F32x4Le, F64x2Le], false),
        };
        let operands: [&[Node]; 2] = if negated { [&b, &a] } else { [&a, &b] };
        let mut vectors = self.map(Self::by_lane_size(ty, instructions), &operands);
        if lane_size(ty) == 8 {
            vectors = self.combine(&vectors, [0, 2, 4, 6]);
        }
        if negated {
            vectors = vectors.iter().map(|&vector| self.not(vector)).collect();
        }
        let Some(bounded) = Bounded::of(self.code, op, args) else {
            return self.unknown_mask(vectors);
        };
        let [all, none] = bounded.throughout(self.code, self.last);
        Mask { vectors, all, none, lone: bounded.lone(self.code) }
    }

    /// A bit for each lane, if the comparison is of constants, as `lane == 0` is in a whole warp.
    fn known_comparison(&mut self, op: CompareOp, args: [&Lanes; 2], ty: Type) -> Option<u32> {
        let is_known = |arg: &&Lanes| matches!(**arg, Lanes::Uniform(base) | Lanes::Affine { base, .. } if self.code.known(base).is_some());
        args.iter().all(is_known).then_some(())?;
        (0..self.width).try_fold(0, |bits, lane| {
            let [a, b] = args.map(|arg| self.lane(arg, ty, lane));
            Some(
                bits | u32::from(eval::compare(op, self.code.known(a)?, self.code.known(b)?))
                    << lane,
            )
        })
    }

    /// A bit for each lane of a mask that is a constant.
    fn known_bits(&self, mask: &[Node]) -> Option<u32> {
        mask.iter().rev().try_fold(0, |bits, &vector| match self.code.recipe(vector)? {
            (Pure::V128Const(bytes), _) => Some(
                (0..4).rev().fold(bits, |bits, lane| bits << 1 | u32::from(bytes[4 * lane] & 1)),
            ),
            _ => None,
        })
    }

    /// `a` where `mask` is set, and `b` elsewhere.
    pub fn blend(&mut self, mask: &[Node], a: &[Node], b: &[Node]) -> Vectors {
        let zero = self.splat_constant(0);
        let wide = a.len() > mask.len();
        let blend = |index: usize| {
            let (mut chosen, mut a, mut b) = (mask[index >> u8::from(wide)], a[index], b[index]);
            if let Some(opposite) = self.negation_of(chosen) {
                (chosen, a, b) = (opposite, b, a);
            }
            if wide {
                let low = index as u8 % 2 * 2;
                chosen = self.shuffle(chosen, chosen, [low, low, low + 1, low + 1]);
            }
            let known = self.known_bits(&mask[index >> u8::from(wide)..][..1]);
            match (a == zero, b == zero) {
                _ if a == b || known == Some(15) => a,
                _ if known == Some(0) => b,
                (_, true) => self.code.pure(Pure::V128And, &[a, chosen]),
                (true, _) => self.code.pure(Pure::V128AndNot, &[b, chosen]),
                _ => self.code.pure(Pure::Blend, &[a, b, chosen]),
            }
        };
        (0..a.len()).map(blend).collect()
    }

    /// The first `count` lanes.
    pub fn prefix(&mut self, count: Node) -> Active {
        let (zero, one) = (self.code.word(0), self.code.word(1));
        let index = Lanes::Affine { base: zero, stride: one };
        let vectors =
            self.compare(CompareOp::Slt, [&index, &Lanes::Uniform(count)], Type::I32).vectors;
        let two = self.code.word(2);
        let past = self.code.pure(Pure::I32Shl, &[two, self.last]);
        Active::Some { vectors, bits: self.code.sub(past, one) }
    }

    /// The lanes of `active` for which `mask` is set. There may be none: see [`Self::any`].
    pub fn narrow(&mut self, active: &Active, mask: &[Node]) -> Vectors {
        match active {
            Active::All => mask.into(),
            Active::Some { vectors, .. } => self.intersect(vectors, mask),
        }
    }

    pub fn activate(&mut self, vectors: Vectors) -> Active {
        Active::Some { bits: self.bits(&vectors), vectors }
    }

    pub fn active_vectors(&mut self, active: &Active) -> Vectors {
        match active {
            Active::All => Vectors::from_elem(self.splat_constant(-1), self.count(Type::Bool)),
            Active::Some { vectors, .. } => vectors.clone(),
        }
    }

    pub fn active_bits(&mut self, active: &Active) -> Node {
        match *active {
            Active::All => self.code.word(u32::MAX >> (32 - self.width)),
            Active::Some { bits, .. } => bits,
        }
    }

    /// Whether any lane is set.
    pub fn any(&mut self, mask: &[Node]) -> Node {
        if let Some(bits) = self.known_bits(mask) {
            return self.code.constant(bits != 0);
        }
        if let Some(joined) = self.any_exceeds(mask) {
            return self.any(&[joined]);
        }
        let negated: Option<Vectors> =
            mask.iter().map(|&vector| self.negation_of(vector)).collect();
        let (vectors, join, empty) = match &negated {
            Some(opposite) => (&opposite[..], Pure::V128And, 15),
            None => (mask, Pure::V128Or, 0),
        };
        let joined = self.reduce(join, vectors);
        let bits = self.code.pure(Pure::I32x4Bitmask, &[joined]);
        self.code.compare_with(CompareOp::Ne, bits, empty)
    }

    /// Several vectors that are compared with one lower bound, as one comparison of their maximum.
    fn any_exceeds(&mut self, mask: &[Node]) -> Option<Node> {
        let sides = |&vector: &Node| match self.code.recipe(vector)? {
            (Pure::I32x4LtS, &[bound, value]) => Some((bound, value)),
            _ => None,
        };
        let (bounds, values): (Vectors, Vectors) = mask.iter().map(sides).collect::<Option<_>>()?;
        let is_constant = matches!(self.code.recipe(bounds[0]), Some((Pure::V128Const(_), _)));
        (mask.len() > 1 && is_constant && bounds.iter().all(|&bound| bound == bounds[0])).then(
            || {
                let largest = self.reduce(Pure::I32x4MaxS, &values);
                self.code.pure(Pure::I32x4LtS, &[bounds[0], largest])
            },
        )
    }

    /// A bit for each lane.
    pub fn bits(&mut self, mask: &[Node]) -> Node {
        if let Some(bits) = self.known_bits(mask) {
            return self.code.word(bits);
        }
        let mut bits = self.code.word(0);
        let (group, lanes) = if mask.len() >= 4 { (4, 16) } else { (1, 4) };
        for (index, vectors) in (0..).zip(mask.chunks(group)) {
            let part = match *vectors {
                [a, b, c, d] => {
                    let halves =
                        [[a, b], [c, d]].map(|p| self.code.pure(Pure::I16x8NarrowI32x4S, &p));
                    let bytes = self.code.pure(Pure::I8x16NarrowI16x8S, &halves);
                    self.code.pure(Pure::I8x16Bitmask, &[bytes])
                }
                _ => self.code.pure(Pure::I32x4Bitmask, vectors),
            };
            let part = self.code.with(BinaryOp::Shl, part, index * lanes);
            bits = self.code.binary(BinaryOp::Or, bits, part);
        }
        bits
    }

    /// Joins vectors pairwise.
    pub(super) fn reduce(&mut self, op: Pure, vectors: &[Node]) -> Node {
        if let [only] = *vectors {
            return only;
        }
        let (low, high) = vectors.split_at(vectors.len() / 2);
        let halves = [self.reduce(op, low), self.reduce(op, high)];
        self.code.pure(op, &halves)
    }

    fn intersect(&mut self, a: &[Node], b: &[Node]) -> Vectors {
        let both = |(&a, &b): (&Node, &Node)| match (self.negation_of(a), self.negation_of(b)) {
            (Some(a), Some(b)) => {
                let either = self.code.pure(Pure::V128Or, &[a, b]);
                self.not(either)
            }
            (Some(a), None) => self.code.pure(Pure::V128AndNot, &[b, a]),
            (None, Some(b)) => self.code.pure(Pure::V128AndNot, &[a, b]),
            (None, None) => self.code.pure(Pure::V128And, &[a, b]),
        };
        a.iter().zip(b).map(both).collect()
    }

    fn not(&mut self, vector: Node) -> Node {
        if let Some((Pure::V128Const(bytes), _)) = self.code.recipe(vector) {
            return self.code.pure(Pure::V128Const(bytes.map(|byte| !byte)), &[]);
        }
        self.negation_of(vector).unwrap_or_else(|| self.code.pure(Pure::V128Not, &[vector]))
    }

    fn negation_of(&self, vector: Node) -> Option<Node> {
        match self.code.recipe(vector) {
            Some((Pure::V128Not, &[opposite])) => Some(opposite),
            _ => None,
        }
    }
}
