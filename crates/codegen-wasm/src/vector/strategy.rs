//! Which versions of a phase to emit, and how many lanes each has.

use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_ir::{Axis, Block, Inst, Op, Special, Value};
use cuda2wasm_opt::threads::{Phase, Shape, Shapes};
use rustc_hash::FxHashSet;

use super::Source;
use super::simd::lane_size;
use super::version::{Assumes, Version};

/// Up to this many instructions and without a loop, a step's overhead counts more than its lanes.
const LIGHT: usize = 120;
/// Past this many instructions, a version without masks is not worth its size.
const HEAVY: usize = 1200;

pub struct Strategy<'a> {
    /// The version that ordinary launches run.
    pub usual: Version<'a>,
    /// Lanes in its steps that are full, if those have code of their own.
    pub full: Option<u32>,
    /// Lanes in its other steps. `None` if steps are whole warps, which are never cut short.
    pub partial: Option<u32>,
    /// The version that assumes nothing, and its lanes, if a launch can need it.
    pub general: Option<(Version<'a>, u32)>,
    /// Whether the phase tells the block's rows apart.
    pub has_rows: bool,
}

impl<'a> Strategy<'a> {
    pub fn choose(source: &Source, phase: &'a Phase) -> Self {
        let has = |test: fn(Op) -> bool| phase.body.contains(&|inst| test(inst.op));
        let version = |assumes| Version::new(source, phase, assumes);
        let has_rows = has(|op| matches!(op, Op::Special(Special::ThreadIdx(_))));
        if has(Op::involves_warp) {
            let general = Some((version(Assumes::Nothing), WARP_SIZE));
            let usual = version(Assumes::WholeWarps);
            return Self { usual, full: Some(WARP_SIZE), partial: None, general, has_rows };
        }
        let size = phase.body.size() + phase.loads.len() + phase.stores.len();
        let light = size <= LIGHT && !has(|op| op == Op::Loop);
        let usual = version(if light { Assumes::Comparisons } else { Assumes::Guard });
        let width = width(source, phase, &usual.shapes, size);
        let uses_columns =
            has(|op| matches!(op, Op::Special(Special::ThreadIdx(Axis::Y | Axis::Z))));
        let general = (!usual.divisors.is_empty() || uses_columns && !light)
            .then(|| (version(Assumes::Nothing), 4));
        let partial = if has(|op| op == Op::Loop) || size > HEAVY { width } else { 4 };
        Self {
            usual,
            full: (size <= HEAVY).then_some(width),
            partial: Some(partial),
            general,
            has_rows,
        }
    }
}

/// More vectors in a step hide latency and share scalar work, until they outnumber the registers.
fn width(source: &Source, phase: &Phase, shapes: &Shapes, size: usize) -> u32 {
    let mut registers = 0;
    phase.body.walk(&mut |inst| {
        if inst.op == Op::Loop && !inst.blocks[0].contains(&|inner| inner.op == Op::Loop) {
            registers = registers.max(held_through(source, inst, shapes));
        }
    });
    match (registers, size) {
        (..=3, ..=400) => 16,
        (..=8, ..=HEAVY) => 8,
        _ => 4,
    }
}

/// The vectors that each four lanes keep all through a loop.
fn held_through(source: &Source, inst: &Inst, shapes: &Shapes) -> u32 {
    let body: &Block = &inst.blocks[0];
    let mut held: FxHashSet<Value> = body.params.iter().copied().collect();
    body.for_each_use(&mut |value| _ = held.insert(value));
    body.walk(&mut |inner| inner.results.iter().for_each(|result| _ = held.remove(result)));
    let vectors = held.into_iter().filter(|&value| shapes.of(value) == Shape::Varying);
    vectors.map(|value| lane_size(source.function.types[value]) / 4).sum()
}
