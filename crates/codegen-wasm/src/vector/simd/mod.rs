//! Operations on the lanes of one step: the group of consecutive threads that run together.

mod arithmetic;
mod atomic;
mod bounded;
mod convert;
mod divide;
mod guess;
mod lane_loop;
mod load;
mod mask;
mod place;
mod store;
mod untangle;
mod warp;

use cuda2wasm_ir::{BinaryOp, Const, Type};
use cuda2wasm_opt::threads::Shape;
use smallvec::SmallVec;

pub use arithmetic::Typed;
pub use atomic::Update;
pub use bounded::{Bounded, before_wrap};
pub use guess::Guess;
pub use lane_loop::element;
pub use mask::{Active, Mask};
pub use place::{Pattern, Place};
pub use store::Store;

use crate::code::{Address, Code, Node, Pure, Ty};
use crate::launch::Launch;

/// Consecutive lanes, four to a vector or two if they have 64 bits.
pub type Vectors = SmallVec<[Node; 8]>;

/// One IR value in every lane, in the form that its [`Shape`] allows.
#[derive(Clone, Debug)]
pub enum Lanes {
    Uniform(Node),
    /// Lane `n` holds `base + n * stride`, whether or not it is active.
    Affine {
        base: Node,
        stride: Node,
    },
    Vector(Vectors),
    /// A varying `Bool`.
    Mask(Mask),
}

impl Lanes {
    /// The first lane of a value that does not vary.
    pub fn base(&self) -> Node {
        match *self {
            Self::Uniform(base) | Self::Affine { base, .. } => base,
            _ => unreachable!("a varying value has no base"),
        }
    }

    pub fn uniform(&self) -> Option<Node> {
        match *self {
            Self::Uniform(value) => Some(value),
            _ => None,
        }
    }
}

/// Emits operations on the lanes of a step.
pub struct Simd<'a> {
    pub code: &'a mut Code,
    pub launch: &'a Launch<'a>,
    /// Lanes in the step: a multiple of four up to 32, or one, and then every value is uniform.
    pub width: u32,
    /// The index of the last lane that holds a thread.
    pub last: Node,
    /// Whether small code matters more than fast code.
    pub compact: bool,
    /// Memory through which lanes are picked by a run-time index.
    pub scratch: Address,
}

/// The bytes of one lane.
pub fn lane_size(ty: Type) -> u32 {
    if matches!(ty, Type::I64 | Type::F64) { 8 } else { 4 }
}

impl Simd<'_> {
    /// Bytes of scratch memory for each value of an operation.
    pub const SCRATCH_SLOT: u32 = 32 * 8;

    /// The number of vectors that hold a value of type `ty`.
    pub fn count(&self, ty: Type) -> usize {
        (self.width * lane_size(ty) / 16) as usize
    }

    /// Any value as vectors. A `Bool` lane is all ones or all zeros.
    pub fn vectors(&mut self, value: &Lanes, ty: Type) -> Vectors {
        match *value {
            Lanes::Vector(ref vectors) | Lanes::Mask(Mask { ref vectors, .. }) => vectors.clone(),
            Lanes::Uniform(mut value) => {
                if ty == Type::Bool {
                    let zero = self.code.word(0);
                    value = self.code.sub(zero, value);
                }
                SmallVec::from_elem(self.code.splat(value), self.count(ty))
            }
            Lanes::Affine { base, stride } => self.ramp(base, stride, ty),
        }
    }

    fn ramp(&mut self, base: Node, stride: Node, ty: Type) -> Vectors {
        let [add, mul] = Self::by_lane_size(
            ty,
            [[Pure::I32x4Add, Pure::I32x4Mul], [Pure::I64x2Add, Pure::I64x2Mul]],
        );
        let (known_base, known_stride) =
            (self.code.known(base).is_some(), self.code.known(stride).is_some());
        let mut vectors = self.gather(ty, |simd, lane| {
            let mut value = simd.code.int_like(base, lane.into());
            if known_stride {
                value = simd.code.mul(value, stride);
            }
            if known_stride && known_base { simd.code.add(value, base) } else { value }
        });
        for (op, operand, folded) in
            [(mul, stride, known_stride), (add, base, known_stride && known_base)]
        {
            if !folded {
                let operand = self.code.splat(operand);
                vectors = self.map_with(op, &vectors, operand);
            }
        }
        vectors
    }

    /// The value that `vectors` hold.
    pub fn varying(&mut self, vectors: Vectors, ty: Type) -> Lanes {
        if ty == Type::Bool {
            Lanes::Mask(self.unknown_mask(vectors))
        } else {
            Lanes::Vector(vectors)
        }
    }

    /// The nodes that hold `value` in the form of `shape`, which must cover its own.
    pub fn parts(&mut self, value: &Lanes, shape: Shape, ty: Type) -> Vectors {
        match shape {
            Shape::Uniform | Shape::Affine(Some(_)) => [value.base()][..].into(),
            Shape::Affine(None) => [value.base(), self.stride(value)][..].into(),
            Shape::Varying => self.vectors(value, ty),
        }
    }

    /// The inverse of [`Self::parts`].
    pub fn assemble(&mut self, parts: Vectors, shape: Shape, ty: Type) -> Lanes {
        match shape {
            Shape::Uniform => Lanes::Uniform(parts[0]),
            Shape::Affine(None) => Lanes::Affine { base: parts[0], stride: parts[1] },
            Shape::Affine(Some(stride)) => {
                Lanes::Affine { base: parts[0], stride: self.code.int_like(parts[0], stride) }
            }
            Shape::Varying => self.varying(parts, ty),
        }
    }

    pub fn stride(&mut self, value: &Lanes) -> Node {
        match *value {
            Lanes::Affine { stride, .. } => stride,
            _ => self.code.int_like(value.base(), 0),
        }
    }

    /// Zero in every lane.
    pub fn zeros(&mut self, ty: Type) -> Lanes {
        Lanes::Uniform(self.code.constant(Const::new(ty, 0)))
    }

    /// The value of one lane.
    fn lane(&mut self, value: &Lanes, ty: Type, lane: u32) -> Node {
        let per_vector = 16 / lane_size(ty);
        let (vector, within) = ((lane / per_vector) as usize, (lane % per_vector) as u8);
        match *value {
            Lanes::Uniform(value) => value,
            Lanes::Affine { base, stride } => {
                let offset = self.code.with(BinaryOp::Mul, stride, lane.into());
                self.code.add(base, offset)
            }
            Lanes::Vector(ref vectors) => self.code.extract(ty.into(), vectors[vector], within),
            Lanes::Mask(ref mask) => {
                let bits = self.code.extract(Ty::I32, mask.vectors[vector], within);
                self.code.with(BinaryOp::And, bits, 1)
            }
        }
    }

    /// One vector from its lanes.
    fn build(&mut self, lanes: &[Node]) -> Node {
        use Pure::*;
        let size = 16 / lanes.len();
        if let Some(known) = lanes.iter().map(|&n| self.code.known(n)).collect::<Option<Vec<_>>>() {
            let bytes = std::array::from_fn(|i| known[i / size].bits().to_le_bytes()[i % size]);
            return self.code.pure(V128Const(bytes), &[]);
        }
        let replace = [I32x4ReplaceLane, I64x2ReplaceLane, F32x4ReplaceLane, F64x2ReplaceLane]
            [self.code.ty(lanes[0]) as usize];
        let first = self.code.splat(lanes[0]);
        (1..)
            .zip(&lanes[1..])
            .fold(first, |vector, (i, &lane)| self.code.pure(replace(i), &[vector, lane]))
    }

    /// Vectors from a scalar for each lane.
    fn gather(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u32) -> Node) -> Vectors {
        let (per_vector, count) = (16 / lane_size(ty), self.count(ty) as u32);
        let vector = |index| {
            let lanes: SmallVec<[Node; 4]> =
                (0..per_vector).map(|within| lane(self, index * per_vector + within)).collect();
            self.build(&lanes)
        };
        (0..count).map(vector).collect()
    }

    /// A branch on a scalar `condition`, each of whose arms gives `count` vectors.
    fn either(
        &mut self,
        condition: Node,
        count: usize,
        mut arm: impl FnMut(&mut Self, bool) -> Vectors,
    ) -> Vectors {
        let vars: Vec<_> = (0..count).map(|_| self.code.var(Ty::V128)).collect();
        let (done, otherwise) = (self.code.open_block(), self.code.open_block());
        self.code.br_unless(condition, otherwise);
        let vectors = arm(self, true);
        self.code.set_all(&vars, &vectors);
        self.code.br(done);
        self.code.close();
        let vectors = arm(self, false);
        self.code.set_all(&vars, &vectors);
        self.code.close();
        vars.iter().map(|&var| self.code.get(var)).collect()
    }

    /// Applies `op` to the first vector of each argument, then the second, and so on.
    fn map(&mut self, op: Pure, args: &[&[Node]]) -> Vectors {
        let apply = |index: usize| {
            let args: SmallVec<[Node; 3]> = args.iter().map(|arg| arg[index]).collect();
            self.code.pure(op, &args)
        };
        (0..args[0].len()).map(apply).collect()
    }

    /// Applies `op` to each vector and one more operand.
    fn map_with(&mut self, op: Pure, vectors: &[Node], operand: Node) -> Vectors {
        vectors.iter().map(|&vector| self.code.pure(op, &[vector, operand])).collect()
    }

    /// Four 32-bit lanes out of the eight of `a` and `b`.
    fn shuffle(&mut self, a: Node, b: Node, lanes: [u8; 4]) -> Node {
        let bytes = std::array::from_fn(|i| lanes[i / 4] * 4 + i as u8 % 4);
        match lanes {
            [0, 1, 2, 3] => a,
            [4, 5, 6, 7] => b,
            _ => self.code.pure(Pure::I8x16Shuffle(bytes), &[a, b]),
        }
    }

    /// From each two vectors, one with these of their 32-bit lanes.
    fn combine(&mut self, vectors: &[Node], lanes: [u8; 4]) -> Vectors {
        vectors.chunks(2).map(|pair| self.shuffle(pair[0], pair[1], lanes)).collect()
    }

    fn splat_constant(&mut self, value: impl Into<Const>) -> Node {
        let scalar = self.code.constant(value);
        self.code.splat(scalar)
    }

    fn by_lane_size<T: Copy>(ty: Type, choices: [T; 2]) -> T {
        choices[usize::from(lane_size(ty) == 8)]
    }
}
