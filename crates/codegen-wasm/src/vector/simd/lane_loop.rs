//! What SIMD has no instruction for, done for one lane after another.

use cuda2wasm_ir::{BinaryOp, Type, UnaryOp};
use smallvec::SmallVec;

use super::arithmetic::Typed;
use super::{Active, Lanes, Simd, lane_size};
use crate::code::{Address, Code, Node, Ty};
use crate::launch::Launch;

type Scalars = SmallVec<[Node; 4]>;

impl Simd<'_> {
    /// Computes each active lane from its own arguments.
    pub fn lane_by_lane(
        &mut self,
        active: &Active,
        args: &[Typed],
        ty: Type,
        mut compute: impl FnMut(&mut Code, &Launch, &[Node]) -> Node,
    ) -> Lanes {
        if matches!(active, Active::All) && !self.compact {
            let vectors = self.gather(ty, |simd, lane| {
                let args: Scalars =
                    args.iter().map(|&(arg, ty)| simd.lane(arg, ty, lane)).collect();
                compute(simd.code, simd.launch, &args)
            });
            return Lanes::Vector(vectors);
        }
        let (bits, results) = (self.active_bits(active), self.slot(args.len()));
        self.for_each_lane(bits, args, |code, launch, lane, args| {
            let result = compute(code, launch, args);
            let place = element(code, results, lane, ty);
            code.store_raw(place, result);
        });
        self.reload(results, ty)
    }

    /// A loop over the lanes whose bits are set, in ascending order. There must be at least one.
    pub fn for_each_lane(
        &mut self,
        bits: Node,
        args: &[Typed],
        body: impl FnOnce(&mut Code, &Launch, Node, &[Node]),
    ) {
        self.spill(args);
        let remaining = self.code.var_with(bits);
        let next = self.code.open_loop();
        let bits = self.code.get(remaining);
        let lane = self.code.unary(UnaryOp::Ctz, bits);
        let args = self.spilled(args, lane);
        body(self.code, self.launch, lane, &args);
        let below = self.code.with(BinaryOp::Sub, bits, 1);
        let rest = self.code.binary(BinaryOp::And, bits, below);
        self.code.set(remaining, rest);
        self.code.br_if(rest, next);
        self.code.close();
    }

    /// The lane of `value` with a run-time index.
    pub(super) fn pick(&mut self, value: Typed, lane: Node) -> Node {
        self.pick_all(&[value], lane)[0]
    }

    /// The same lane of several values.
    pub fn pick_all(&mut self, values: &[Typed], lane: Node) -> Scalars {
        if let Some(known) = self.code.known(lane).filter(|lane| lane.bits() < self.width.into()) {
            return values.iter().map(|&(v, ty)| self.lane(v, ty, known.bits() as u32)).collect();
        }
        self.spill(values);
        self.spilled(values, lane)
    }

    /// `printf` by each active lane. `args` are the format and its arguments.
    pub fn print(&mut self, args: &[Typed], active: &Active) {
        let (bits, scratch) = (self.active_bits(active), self.slot(args.len()));
        self.for_each_lane(bits, args, |code, launch, _, values| {
            let typed: Vec<_> =
                values.iter().zip(args).map(|(&value, &(_, ty))| (value, ty)).collect();
            launch.print(code, scratch, values[0], &typed[1..]);
        });
    }

    /// Stores every lane, active or not, in the form that it has in a vector.
    pub fn store_all(&mut self, at: Address, value: &Lanes, ty: Type) {
        if self.width == 1 {
            let lane = if ty == Type::Bool {
                self.code.with(BinaryOp::Mul, value.base(), -1)
            } else {
                value.base()
            };
            return self.code.store_raw(at, lane);
        }
        for (index, vector) in (0..).zip(self.vectors(value, ty)) {
            self.code.store_raw(at.plus(16 * index), vector);
        }
    }

    /// The inverse of [`Self::store_all`].
    pub fn reload(&mut self, at: Address, ty: Type) -> Lanes {
        if self.width == 1 {
            return Lanes::Uniform(self.read_lane(at, ty));
        }
        let count = self.count(ty) as u32;
        let vectors =
            (0..count).map(|index| self.code.load_raw(Ty::V128, at.plus(16 * index))).collect();
        self.varying(vectors, ty)
    }

    pub fn slot(&self, index: usize) -> Address {
        self.scratch.plus(index as u32 * Self::SCRATCH_SLOT)
    }

    fn read_lane(&mut self, at: Address, ty: Type) -> Node {
        let value = self.code.load_raw(ty.into(), at);
        if ty == Type::Bool { self.code.with(BinaryOp::And, value, 1) } else { value }
    }

    fn spill(&mut self, args: &[Typed]) {
        for (index, &(arg, ty)) in args.iter().enumerate() {
            if let Lanes::Vector(_) | Lanes::Mask(_) = arg {
                self.store_all(self.slot(index), arg, ty);
            }
        }
    }

    fn spilled(&mut self, args: &[Typed], lane: Node) -> Scalars {
        let scalar = |(index, &(arg, ty)): (usize, &Typed)| match *arg {
            Lanes::Uniform(value) => value,
            Lanes::Affine { base, stride } => self.code.stepped(base, lane, stride),
            _ => {
                let slot = self.slot(index);
                let place = element(self.code, slot, lane, ty);
                self.read_lane(place, ty)
            }
        };
        args.iter().enumerate().map(scalar).collect()
    }
}

/// The place of one lane in an array of them.
pub fn element(code: &mut Code, array: Address, lane: Node, ty: Type) -> Address {
    let offset = code.with(BinaryOp::Shl, lane, lane_size(ty).ilog2().into());
    code.add(array.base, offset).at(array.offset)
}
