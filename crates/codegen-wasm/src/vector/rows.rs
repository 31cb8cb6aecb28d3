//! The values of a step, which may take the same columns of several rows of the block at once.
//!
//! More rows put more work in flight, and share whatever does not depend on the row, such as the
//! loads from the right-hand matrix of a product.

use cuda2wasm_ir::{Axis, Inst, Op, Special, Value};
use cuda2wasm_opt::threads::{Phase, Shape, Shapes};
use rustc_hash::FxHashMap;

use super::Source;
use super::block::Uniforms;
use super::simd::{Guess, Lanes};
use super::version::Version;
use crate::code::Node;

/// The first thread of a step in one row.
#[derive(Clone, Copy)]
pub struct Position {
    pub rank: Node,
    /// Its `threadIdx`, unless the step may run on into the next row.
    pub index: Option<[Node; 3]>,
}

impl Position {
    pub fn x(self) -> Node {
        self.index.map_or(self.rank, |index| index[0])
    }
}

/// What a step has computed for one row.
pub struct Row {
    pub at: Position,
    pub values: FxHashMap<Value, Lanes>,
    pub guesses: FxHashMap<Value, Option<Guess>>,
    /// A condition that is known to hold.
    pub holds: Option<Value>,
}

impl Row {
    pub fn new(at: Position) -> Self {
        Self { at, values: FxHashMap::default(), guesses: FxHashMap::default(), holds: None }
    }

    pub fn get(&self, value: Value, uniforms: &Uniforms) -> Lanes {
        let from_block = || Lanes::Uniform(uniforms[value].expect("it is defined before its use"));
        self.values.get(&value).cloned().unwrap_or_else(from_block)
    }
}

/// Shapes in which a value is uniform if it is the same in every row.
pub fn across_rows(source: &Source, phase: &Phase) -> Shapes {
    let mut shapes = Shapes::default();
    phase.loads.iter().for_each(|&(value, _)| shapes.assume(value, Shape::Varying));
    let seed = |inst: &Inst, _: &Shapes| {
        matches!(inst.op, Op::Special(Special::ThreadIdx(Axis::Y) | Special::ThreadRank))
            .then_some(Shape::Varying)
    };
    shapes.analyze(&phase.body, source.function, &source.constants, &seed);
    shapes
}

/// How rows can go through a phase together.
pub struct Pairing {
    across_rows: Shapes,
    /// The conditions that depend on the row, on which all must agree.
    pub conditions: Vec<Value>,
    /// How many go together.
    pub rows: usize,
    /// Whether they go through it side by side, or only start together.
    pub side_by_side: bool,
}

impl Pairing {
    /// `None` if rows could part in a way that is not known when they start.
    pub fn new(source: &Source, phase: &Phase, version: &Version, is_light: bool) -> Option<Self> {
        let (across_rows, mut conditions) = (across_rows(source, phase), Vec::new());
        let goes_down_column = |inst: &Inst| {
            matches!(inst.op, Op::Load(_))
                && matches!(version.shapes.of(inst.args[0]), Shape::Affine(Some(17..)))
        };
        // Without a loop or a square to share, more rows would only take more registers.
        if is_light && !phase.body.contains(&goes_down_column) {
            return Some(Self { across_rows, conditions, rows: 4, side_by_side: false });
        }
        // Each row's result of a branch takes registers at the same time.
        let merges = phase.body.contains(&|inst| inst.op == Op::If && !inst.results.is_empty());
        let rows = if is_light && !merges { 4 } else { 2 };
        phase.body.walk(&mut |inst| {
            if matches!(inst.op, Op::If | Op::BreakIf) && !across_rows.is_uniform(inst.args[0]) {
                conditions.push(inst.args[0]);
            }
        });
        let known_at_start =
            |&condition: &Value| version.indexes.iter().any(|inst| inst.result() == condition);
        let has_own_memory = !source.function.slots.is_empty();
        (conditions.iter().all(known_at_start) && !has_own_memory && phase.count.is_none())
            .then_some(Self { across_rows, conditions, rows, side_by_side: true })
    }

    pub fn is_shared(&self, value: Value) -> bool {
        self.across_rows.is_uniform(value)
    }
}
