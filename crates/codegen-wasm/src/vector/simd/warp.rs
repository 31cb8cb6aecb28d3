//! Shuffles and votes, in a step that holds exactly one warp.

use cuda2wasm_ir::{BinaryOp, CompareOp, ShuffleMode, Type, eval};
use cuda2wasm_opt::threads::Shape;

use super::{Active, Lanes, Simd, Typed, Vectors, element, lane_size};
use crate::code::Node;

impl Simd<'_> {
    /// A bit for each active lane whose `predicate` holds.
    pub fn ballot(&mut self, predicate: &Lanes, active: &Active) -> Node {
        if self.width == 1 {
            return predicate.base();
        }
        let predicate = self.vectors(predicate, Type::Bool);
        let voting = self.narrow(active, &predicate);
        self.bits(&voting)
    }

    /// `shape` is uniform if every lane reads the same one.
    pub fn exchange(
        &mut self,
        mode: ShuffleMode,
        args: [Typed; 3],
        shape: Shape,
        active: &Active,
    ) -> Lanes {
        let [(value, ty), (lane, _), (width, _)] = args;
        let mut offered = self.vectors(value, ty);
        if let Active::Some { vectors, .. } = active {
            let zeros = Vectors::from_elem(self.splat_constant(0), offered.len());
            offered = self.blend(vectors, &offered, &zeros);
        }
        let known = |lanes: &Lanes| Some(self.code.known(lanes.uniform()?)?.bits() as u32);
        if let (Shape::Varying, Some(lane), Some(width)) = (shape, known(lane), known(width)) {
            return Lanes::Vector(
                self.permute(&offered, ty, |own| eval::shuffle_source(mode, own, lane, width)),
            );
        }
        let offered = Lanes::Vector(offered);
        if shape == Shape::Uniform {
            let lane = self.code.with(BinaryOp::And, lane.base(), 31);
            return Lanes::Uniform(self.pick((&offered, ty), lane));
        }
        let (sources, table) = (self.sources(mode, lane, width), self.slot(2));
        self.store_all(table, &offered, ty);
        self.lane_by_lane(&Active::All, &[(&sources, Type::I32)], ty, |code, _, source| {
            let place = element(code, table, source[0], ty);
            code.load_raw(ty.into(), place)
        })
    }

    /// Rearranges lanes in an order that is known now.
    fn permute(&mut self, vectors: &[Node], ty: Type, source: impl Fn(u32) -> u32) -> Vectors {
        let words = lane_size(ty) / 4;
        let vector = |index: u32| {
            let sources = [0, 1, 2, 3].map(|word| {
                let word = 4 * index + word;
                let from = source(word / words) * words + word % words;
                (vectors[from as usize / 4], from as u8 % 4)
            });
            // Takes from one more source vector at a time.
            let (mut result, mut order) = (sources[0].0, sources.map(|(_, word)| word));
            let mut merged = vec![result];
            for (next, _) in sources {
                if !merged.contains(&next) {
                    merged.push(next);
                    let taken =
                        |i: usize| if sources[i].0 == next { 4 + sources[i].1 } else { order[i] };
                    result = self.shuffle(result, next, std::array::from_fn(taken));
                    order = [0, 1, 2, 3];
                }
            }
            self.shuffle(result, result, order)
        };
        (0..vectors.len() as u32).map(vector).collect()
    }

    /// [`eval::shuffle_source`] in each lane.
    fn sources(&mut self, mode: ShuffleMode, lane: &Lanes, width: &Lanes) -> Lanes {
        use BinaryOp::{Add, And, Or, Sub, Xor};
        let [zero, one, top, size] = [0, 1, 31, 32].map(|n| self.code.word(n));
        let (own, top) = (Lanes::Affine { base: zero, stride: one }, Lanes::Uniform(top));
        let lane = self.integer(And, lane, &top);
        let segment = self.integer(Sub, &Lanes::Uniform(size), width);
        let segment = self.integer(And, &segment, &top);
        let (first, within) =
            (self.integer(And, &own, &segment), self.integer(Xor, &segment, &top));
        let source = match mode {
            ShuffleMode::Index => {
                let offset = self.integer(And, &lane, &within);
                return self.integer(Or, &first, &offset);
            }
            ShuffleMode::Up => self.integer(Sub, &own, &lane),
            ShuffleMode::Down => self.integer(Add, &own, &lane),
            ShuffleMode::Xor => self.integer(Xor, &own, &lane),
        };
        let last = self.integer(Or, &first, &within);
        let outside = if mode == ShuffleMode::Up { [&source, &first] } else { [&last, &source] };
        let outside = Lanes::Mask(self.compare(CompareOp::Slt, outside, Type::I32));
        Lanes::Vector(self.select(&outside, &own, &source, Type::I32))
    }
}
