//! Loads across lanes, chosen by the shape of the address.
//!
//! One lane is always active, and memory has a margin at each end. So a load may read, and
//! discard, whatever lies near the addresses of active lanes.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{BinaryOp, CompareOp, Conversion, MemType, Op, Type, UnaryOp};
use cuda2wasm_opt::threads::Shape;

use super::{Active, Lanes, Simd, Vectors};
use crate::code::{Address, Memory, Node, Pure, Ty};

/// The largest stride at which all 32 lanes stay within half the margin of any one of them.
const NEAR: i64 = abi::MARGIN as i64 / 2 / 32;

/// How the lanes of an access lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// All in one place.
    Single,
    /// Side by side.
    Contiguous,
    /// This many bytes apart.
    Strided(i64),
    /// Evenly spaced, by a stride that is tested when the kernel runs.
    Spaced,
    /// Anywhere.
    Scattered,
}

impl Pattern {
    pub fn of(address: Shape, ty: MemType) -> Self {
        match address {
            Shape::Uniform => Self::Single,
            Shape::Affine(Some(stride)) if stride == i64::from(ty.size()) => Self::Contiguous,
            Shape::Affine(Some(stride)) => Self::Strided(stride),
            Shape::Affine(None) => Self::Spaced,
            Shape::Varying => Self::Scattered,
        }
    }
}

impl Simd<'_> {
    pub fn load(
        &mut self,
        pattern: Pattern,
        ty: MemType,
        pointer: &Lanes,
        active: &Active,
    ) -> Lanes {
        Lanes::Vector(match pattern {
            Pattern::Single => {
                let at = self.code.address(pointer.base());
                return Lanes::Uniform(self.code.load_scalar(self.launch, ty, at));
            }
            _ if ty == MemType::Ptr => {
                let stored = self.load(pattern, MemType::I64, pointer, active);
                let convert = Op::Convert(Conversion::IntToPtr);
                return self.apply(convert, &[(&stored, Type::I64)], Type::Ptr, Shape::Varying);
            }
            Pattern::Contiguous => self.load_near(ty, pointer.base(), ty.size().into()),
            Pattern::Strided(stride) if (-NEAR..=NEAR).contains(&stride) => {
                self.load_near(ty, pointer.base(), stride)
            }
            Pattern::Spaced => self.load_spaced(ty, pointer, active),
            Pattern::Strided(_) | Pattern::Scattered => self.load_apart(ty, pointer, active),
        })
    }

    /// Tests for the strides that a vector load can serve.
    fn load_spaced(&mut self, ty: MemType, pointer: &Lanes, active: &Active) -> Vectors {
        let vars: Vec<_> =
            (0..self.count(ty.value_type())).map(|_| self.code.var(Ty::V128)).collect();
        let (stride, done) = (self.stride(pointer), self.code.open_block());
        for elements in [1, 2] {
            let near = i64::from(elements * ty.size());
            let matches = self.code.compare_with(CompareOp::Eq, stride, near);
            self.code.open_if(matches);
            let vectors = self.load_near(ty, pointer.base(), near);
            self.code.set_all(&vars, &vectors);
            self.code.br(done);
            self.code.close();
        }
        let vectors = self.load_apart(ty, pointer, active);
        self.code.set_all(&vars, &vectors);
        self.code.close();
        vars.iter().map(|&var| self.code.get(var)).collect()
    }

    /// Loads lanes that lie a small `stride` apart, active or not.
    fn load_near(&mut self, ty: MemType, first: Node, stride: i64) -> Vectors {
        let (size, per_vector) = (ty.size(), if ty.size() == 8 { 2 } else { 4 });
        let count = i64::from(self.width) / per_vector;
        let vector = |index: i64| {
            let first = self.code.with(BinaryOp::Add, first, index * per_vector * stride);
            let at = self.code.address(first);
            match (size, stride) {
                (4, 4) | (8, 8) => self.code.load_raw(Ty::V128, at),
                (4, -4) => {
                    let last = self.code.with(BinaryOp::Sub, first, 12);
                    let reversed = self.code.load_raw(Ty::V128, self.code.address(last));
                    self.shuffle(reversed, reversed, [3, 2, 1, 0])
                }
                (4, 8 | 16) | (8, 16) => self.load_field(at, size, stride as u32),
                (1 | 2, 1..=4) => self.load_narrow(ty, at, stride as u8),
                _ => self.load_lanes(ty, |simd, lane| {
                    simd.code.with(BinaryOp::Add, first, i64::from(lane) * stride)
                }),
            }
        };

        (0..count).map(vector).collect()
    }

    /// One field from an array of small structs. It loads whole structs, so that the engine can
    /// share the loads, and half of the shuffles, with the other fields.
    fn load_field(&mut self, at: Address, size: u32, stride: u32) -> Node {
        let within = if at.offset.is_multiple_of(size) { at.offset % stride } else { 0 };
        let (start, field) = (at.base.at(at.offset - within), within as u8 / 4);
        let mut row = |index: u32| self.code.load_raw(Ty::V128, start.plus(16 * index));
        let (a, b) = (row(0), row(1));
        match (size, stride) {
            (8, _) => self.shuffle(a, b, [0, 1, 4, 5].map(|lane| lane + field)),
            (_, 8) => self.shuffle(a, b, [0, 2, 4, 6].map(|lane| lane + field)),
            _ => {
                let (c, d) = (row(2), row(3));
                let pairs = [0, 4, 1, 5].map(|lane| lane + field / 2 * 2);
                let (low, high) = (self.shuffle(a, b, pairs), self.shuffle(c, d, pairs));
                self.shuffle(low, high, [0, 1, 4, 5].map(|lane| lane + field % 2 * 2))
            }
        }
    }

    /// Moves each value to the top of its lane, and shifts it down to extend it.
    fn load_narrow(&mut self, ty: MemType, at: Address, stride: u8) -> Node {
        let (bytes, spare) = (self.code.load_raw(Ty::V128, at), 4 - ty.size() as u8);
        let order =
            std::array::from_fn(|i| i as u8 / 4 * stride + (i as u8 % 4).saturating_sub(spare));
        let on_top = self.code.pure(Pure::I8x16Shuffle(order), &[bytes, bytes]);
        let shift = if matches!(ty, MemType::S8 | MemType::S16) {
            Pure::I32x4ShrS
        } else {
            Pure::I32x4ShrU
        };
        let count = self.code.word(8 * u32::from(spare));
        self.code.pure(shift, &[on_top, count])
    }

    /// Loads each lane on its own. One that is not active reads a place that is known to exist.
    fn load_apart(&mut self, ty: MemType, pointer: &Lanes, active: &Active) -> Vectors {
        let value_type = ty.value_type();
        if self.compact {
            let loaded = self.lane_by_lane(
                active,
                &[(pointer, Type::Ptr)],
                value_type,
                |code, launch, args| code.load_scalar(launch, ty, code.address(args[0])),
            );
            return self.vectors(&loaded, value_type);
        }
        let per_vector = self.width / self.count(value_type) as u32;
        let pointers = self.safe_pointers(pointer, active, None);
        let vector = |pointers: &[Node]| self.load_lanes(ty, |_, lane| pointers[lane as usize]);
        pointers.chunks(per_vector as usize).map(vector).collect()
    }

    /// One vector, from a load for each of its lanes.
    fn load_lanes(&mut self, ty: MemType, mut pointer: impl FnMut(&mut Self, u32) -> Node) -> Node {
        let mut place = |simd: &mut Self, lane: u8| {
            let pointer = pointer(simd, lane.into());
            simd.code.address(pointer)
        };
        let (first, rest, lanes): (_, fn(u8) -> Memory, _) = match ty.size() {
            4 => (Memory::V128Load32Zero, Memory::V128Load32Lane, 4),
            8 => (Memory::V128Load64Zero, Memory::V128Load64Lane, 2),
            _ => {
                let lanes = [0, 1, 2, 3].map(|lane| {
                    let at = place(self, lane);
                    self.code.load_scalar(self.launch, ty, at)
                });
                return self.build(&lanes);
            }
        };
        let at = place(self, 0);
        let start = self.code.load(first, at, &[]);
        (1..lanes).fold(start, |vector, lane| {
            let at = place(self, lane);
            self.code.load(rest(lane), at, &[vector])
        })
    }

    /// Each lane's pointer, with those of inactive lanes sent to `sink`, or else anywhere readable.
    pub(super) fn safe_pointers(
        &mut self,
        pointer: &Lanes,
        active: &Active,
        sink: Option<Node>,
    ) -> Vec<Node> {
        let lanes = 0..self.width;
        let &Active::Some { ref vectors, bits } = active else {
            return lanes.map(|lane| self.lane(pointer, Type::Ptr, lane)).collect();
        };
        let &Lanes::Affine { base, stride } = pointer else {
            let sink = Lanes::Uniform(sink.unwrap_or(self.launch.record));
            let [pointers, sinks] = [pointer, &sink].map(|lanes| self.vectors(lanes, Type::Ptr));
            let safe = Lanes::Vector(self.blend(vectors, &pointers, &sinks));
            return lanes.map(|lane| self.lane(&safe, Type::Ptr, lane)).collect();
        };
        let first_active = self.code.unary(UnaryOp::Ctz, bits);
        let pointer = |lane: u32| {
            let (is_active, lane) =
                (self.code.with(BinaryOp::And, bits, 1 << lane), self.code.word(lane));
            // Choosing the lane rather than the pointer lets the choice move out of a loop.
            let lane =
                if sink.is_some() { lane } else { self.code.select(is_active, lane, first_active) };
            let offset = self.code.mul(lane, stride);
            let own = self.code.add(base, offset);
            sink.map_or(own, |sink| self.code.select(is_active, own, sink))
        };
        (0..self.width).map(pointer).collect()
    }
}
