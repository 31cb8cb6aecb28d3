//! Loads across lanes, chosen by where the lanes lie.
//!
//! One lane is always active, and memory has a margin at each end. So a load may read, and
//! discard, whatever lies near the addresses of active lanes.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{BinaryOp, Conversion, MemType, Op, Type};
use cuda2wasm_opt::threads::Shape;

use super::{Active, Lanes, Pattern, Place, Simd, Vectors};
use crate::code::{Address, Memory, Node, Pure, Ty};

/// The largest stride at which all 32 lanes stay within half the margin of any one of them.
const NEAR: i64 = abi::MARGIN as i64 / 2 / 32;

impl Simd<'_> {
    pub fn load(&mut self, ty: MemType, place: &Place, active: &Active) -> Lanes {
        Lanes::Vector(match place.pattern {
            Pattern::Single => {
                let at = self.first_address(place, 0);
                return Lanes::Uniform(self.code.load_scalar(self.launch, ty, at));
            }
            _ if ty == MemType::Ptr => {
                let stored = self.load(MemType::I64, place, active);
                let convert = Op::Convert(Conversion::IntToPtr);
                return self.apply(convert, &[(&stored, Type::I64)], Type::Ptr, Shape::Varying);
            }
            Pattern::Contiguous => self.load_near(ty, place, ty.size().into()),
            Pattern::Strided(stride) if (-NEAR..=NEAR).contains(&stride) => {
                self.load_near(ty, place, stride)
            }
            Pattern::Spaced if !place.in_record => self.load_testing(ty, place, active),
            Pattern::Irregular => self.load_testing(ty, place, active),
            _ => self.load_apart(ty, place, active),
        })
    }

    /// Tests whether the lanes lie side by side after all.
    fn load_testing(&mut self, ty: MemType, place: &Place, active: &Active) -> Vectors {
        // Interleaved channels are as regular as single elements.
        let near = |stride: &i64| (1..=NEAR).contains(stride);
        let stride = place.guess.map(|guess| guess.stride).filter(near).unwrap_or(ty.size().into());
        let (adjacent, regular) = self.has_stride(place, stride as u32);
        self.either(adjacent, self.count(ty.value_type()), |simd, adjacent| match adjacent {
            true => simd.load_near(ty, &regular, stride),
            false => simd.load_apart(ty, place, active),
        })
    }

    /// Loads lanes that lie a small `stride` apart, active or not.
    fn load_near(&mut self, ty: MemType, place: &Place, stride: i64) -> Vectors {
        if ty.size() < 4 && stride == i64::from(ty.size()) {
            return self.load_extending(ty, place);
        }
        let count = self.count(ty.value_type()) as i64;
        let per_vector = i64::from(self.width) / count;
        let vector = |index: i64| {
            let mut lane =
                |lane: i64| self.first_address(place, (index * per_vector + lane) * stride);
            let lanes: Vec<Address> = (0..per_vector).map(&mut lane).collect();
            match (ty.size(), stride) {
                (4, 4) | (8, 8) => self.code.load_raw(Ty::V128, lanes[0]),
                (4, -4) => {
                    let reversed = self.code.load_raw(Ty::V128, lanes[3]);
                    self.shuffle(reversed, reversed, [3, 2, 1, 0])
                }
                (4, 8) => {
                    let field = self.field(lanes[0], 4, 8);
                    let [a, b] = [lanes[0], lanes[2]].map(|at| self.load_around(at, field));
                    self.shuffle(a, b, [0, 2, 4, 6].map(|lane| lane + field / 4))
                }
                (1 | 2, 1..=4) => {
                    let bytes = self.code.load_raw(Ty::V128, lanes[0]);
                    self.extend_narrow(ty, bytes, 0, stride as u8)
                }
                _ => self.load_lanes(ty, &lanes, true),
            }
        };
        (0..count).map(vector).collect()
    }

    /// Narrow values that lie side by side, eight bytes at a time.
    fn load_extending(&mut self, ty: MemType, place: &Place) -> Vectors {
        use {Memory::*, Pure::*};
        let (op, halves): (_, &[Pure]) = match ty {
            MemType::S8 => (V128Load8x8S, &[I32x4ExtendLowI16x8S, I32x4ExtendHighI16x8S]),
            MemType::U8 => (V128Load8x8U, &[I32x4ExtendLowI16x8U, I32x4ExtendHighI16x8U]),
            MemType::S16 => (V128Load16x4S, &[]),
            _ => (V128Load16x4U, &[]),
        };
        let mut vectors = Vectors::new();
        for offset in (0..self.width * ty.size()).step_by(8) {
            let at = self.first_address(place, offset.into());
            let loaded = self.code.load(op, at, &[]);
            vectors.extend(halves.iter().map(|&half| self.code.pure(half, &[loaded])));
            vectors.extend(halves.is_empty().then_some(loaded));
        }
        vectors.truncate(self.count(Type::I32));
        vectors
    }

    /// The values that lie `stride` bytes apart from byte `first`. Each moves to the top of its
    /// lane, and is shifted down to extend it.
    fn extend_narrow(&mut self, ty: MemType, bytes: Node, first: u8, stride: u8) -> Node {
        let spare = 4 - ty.size() as u8;
        let source = |i: u8| first + i / 4 * stride + (i % 4).saturating_sub(spare);
        let order = std::array::from_fn(|i| source(i as u8));
        let on_top = self.code.pure(Pure::I8x16Shuffle(order), &[bytes, bytes]);
        let shift = if matches!(ty, MemType::S8 | MemType::S16) {
            Pure::I32x4ShrS
        } else {
            Pure::I32x4ShrU
        };
        let count = self.code.word(8 * u32::from(spare));
        self.code.pure(shift, &[on_top, count])
    }

    fn load_apart(&mut self, ty: MemType, place: &Place, active: &Active) -> Vectors {
        let value_type = ty.value_type();
        if self.compact {
            let pointer = [(&place.pointer, Type::Ptr)];
            let loaded = self.lane_by_lane(active, &pointer, value_type, |code, launch, args| {
                let pointer = code.with(BinaryOp::Add, args[0], place.offset.into());
                code.load_scalar(launch, ty, code.address(pointer))
            });
            return self.vectors(&loaded, value_type);
        }
        let lanes = self.lane_addresses(place, active, None);
        let per_vector = lanes.len() / self.count(value_type);
        lanes.chunks(per_vector).map(|lanes| self.load_lanes(ty, lanes, place.in_record)).collect()
    }

    /// One vector, from a load for each of its lanes.
    fn load_lanes(&mut self, ty: MemType, lanes: &[Address], in_record: bool) -> Node {
        // A float goes straight to a vector register, where an integer would make a detour.
        let ty = match ty.size() {
            _ if in_record => return self.load_field(ty, lanes),
            4 => MemType::F32,
            8 => MemType::F64,
            _ => ty,
        };
        let lanes: Vec<_> =
            lanes.iter().map(|&at| self.code.load_scalar(self.launch, ty, at)).collect();
        let vector = self.build(&lanes);
        // Or an engine would load every lane of the step into a register before it inserted any.
        self.code.pin(self.scratch, vector);
        vector
    }

    /// One field of a record in each lane. It loads sixteen bytes of each, and so shares the
    /// loads, and half of the shuffles, with the other fields.
    fn load_field(&mut self, ty: MemType, lanes: &[Address]) -> Node {
        let field = self.field(lanes[0], ty.size(), 16);
        let rows: Vectors = lanes.iter().map(|&at| self.load_around(at, field)).collect();
        let [a, b, c, d] = rows[..] else {
            return self.shuffle(rows[0], rows[1], [0, 1, 4, 5].map(|lane| lane + field / 4));
        };
        let words = self.column([a, b, c, d], field / 4);
        if ty.size() == 4 { words } else { self.extend_narrow(ty, words, field % 4, 4) }
    }

    /// The byte at which `at` lies, if a record of `record` bytes starts at its base.
    fn field(&self, at: Address, size: u32, record: u32) -> u8 {
        if at.offset.is_multiple_of(size) { (at.offset % record) as u8 } else { 0 }
    }

    /// Loads a vector that has the bytes from `at` in its bytes from `field`.
    fn load_around(&mut self, at: Address, field: u8) -> Node {
        let start = self.code.with(BinaryOp::Add, at.base, i64::from(at.offset) - i64::from(field));
        let start = self.code.address(start);
        if let Some(&vector) = self.code.recent.vectors.get(&start) {
            return vector;
        }
        let vector = self.code.load_raw(Ty::V128, start);
        self.code.recent.vectors.insert(start, vector);
        vector
    }

    /// One column of four rows of four 32-bit lanes.
    pub(super) fn column(&mut self, [a, b, c, d]: [Node; 4], column: u8) -> Node {
        let pairs = [0, 4, 1, 5].map(|lane| lane + column / 2 * 2);
        let (low, high) = (self.shuffle(a, b, pairs), self.shuffle(c, d, pairs));
        self.shuffle(low, high, [0, 1, 4, 5].map(|lane| lane + column % 2 * 2))
    }
}
