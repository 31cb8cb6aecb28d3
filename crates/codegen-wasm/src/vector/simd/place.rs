//! Where the lanes of an access lie in memory.

use cuda2wasm_ir::{BinaryOp, CompareOp, Type};
use cuda2wasm_opt::threads::Shape;

use super::{Active, Guess, Lanes, Simd};
use crate::code::{Address, Node, Ty};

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
    /// By an index that is clamped, wrapped or the like, and so is often contiguous after all.
    Irregular,
    /// Wherever the data says.
    Scattered,
}

impl Pattern {
    pub fn of(address: Shape, size: u32, depends_on_data: bool) -> Self {
        match address {
            Shape::Uniform => Self::Single,
            Shape::Affine(Some(stride)) if stride == i64::from(size) => Self::Contiguous,
            Shape::Affine(Some(stride)) => Self::Strided(stride),
            Shape::Affine(None) => Self::Spaced,
            Shape::Varying if depends_on_data => Self::Scattered,
            Shape::Varying => Self::Irregular,
        }
    }
}

/// Each lane's pointer, plus one small offset.
#[derive(Clone)]
pub struct Place {
    pub pattern: Pattern,
    pub pointer: Lanes,
    pub offset: u32,
    pub guess: Option<Guess>,
    /// Whether the neighbouring bytes are used too.
    pub in_record: bool,
}

impl Simd<'_> {
    /// The place of the first lane, moved by `bytes`.
    pub(super) fn first_address(&mut self, place: &Place, bytes: i64) -> Address {
        let first = self.lane(&place.pointer, Type::Ptr, 0);
        let moved = self.code.with(BinaryOp::Add, first, bytes + i64::from(place.offset));
        self.code.address(moved)
    }

    /// Whether, as the kernel runs, the lanes turn out to lie `stride` bytes apart, and the place
    /// to use if they do.
    pub(super) fn has_stride(&mut self, place: &Place, stride: u32) -> (Node, Place) {
        if let Lanes::Affine { stride: actual, .. } = place.pointer {
            return (self.code.compare_with(CompareOp::Eq, actual, stride.into()), place.clone());
        }
        if let Some(Guess { holds, base, .. }) =
            place.guess.filter(|guess| guess.stride == i64::from(stride))
        {
            let pointer = Lanes::Affine { base, stride: self.code.word(stride) };
            return (holds, Place { pointer, ..place.clone() });
        }
        let base = self.lane(&place.pointer, Type::Ptr, 0);
        let regular = Lanes::Affine { base, stride: self.code.word(stride) };
        let differs = self.compare(CompareOp::Ne, [&place.pointer, &regular], Type::Ptr);
        let any_differs = self.any(&differs.vectors);
        (self.code.not(any_differs), Place { pointer: regular, ..place.clone() })
    }

    /// Each lane's address. An inactive lane gets `sink`, or else any place that can be read.
    pub(super) fn lane_addresses(
        &mut self,
        place: &Place,
        active: &Active,
        sink: Option<Address>,
    ) -> Vec<Address> {
        let sink = sink.unwrap_or(self.launch.record.at(place.offset));
        let sink = self.code.with(
            BinaryOp::Add,
            sink.base,
            i64::from(sink.offset) - i64::from(place.offset),
        );
        let pointers: Vec<Node> = match (active, &place.pointer) {
            (_, &Lanes::Affine { base, stride }) => {
                self.spaced_pointers(base, stride, active, sink)
            }
            (Active::All, pointer) => self.taken_apart(pointer),
            (Active::Some { vectors, .. }, pointer) => {
                let [pointers, sinks] =
                    [pointer, &Lanes::Uniform(sink)].map(|lanes| self.vectors(lanes, Type::Ptr));
                let safe = Lanes::Vector(self.blend(vectors, &pointers, &sinks));
                self.taken_apart(&safe)
            }
        };
        let address = |pointer| {
            let moved = self.code.with(BinaryOp::Add, pointer, place.offset.into());
            self.code.address(moved)
        };
        pointers.into_iter().map(address).collect()
    }

    /// A store and four loads cost less than four extractions.
    fn taken_apart(&mut self, pointers: &Lanes) -> Vec<Node> {
        let (table, vectors) = (self.slot(1), self.vectors(pointers, Type::Ptr));
        let lanes = |vector: Node| {
            if let Some(&lanes) = self.code.recent.lanes.get(&vector) {
                return lanes;
            }
            self.code.pin(table, vector);
            let lanes = [0, 4, 8, 12].map(|at| self.code.load_raw(Ty::I32, table.plus(at)));
            self.code.recent.lanes.insert(vector, lanes);
            lanes
        };
        vectors.into_iter().flat_map(lanes).collect()
    }

    /// Each follows from the last, so that an engine finds nothing to compute ahead of a loop for
    /// what may be its cold path.
    fn spaced_pointers(
        &mut self,
        base: Node,
        stride: Node,
        active: &Active,
        sink: Node,
    ) -> Vec<Node> {
        let mut next = base;
        let pointer = |lane: u32| {
            let own = next;
            next = self.code.add(own, stride);
            let &Active::Some { bits, .. } = active else { return own };
            let is_active = self.code.with(BinaryOp::And, bits, 1 << lane);
            self.code.select(is_active, own, sink)
        };
        (0..self.width).map(pointer).collect()
    }
}
