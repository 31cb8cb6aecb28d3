//! Which versions of a phase to emit, and how many lanes each has.

use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_ir::{Axis, Block, Inst, Op, Special, Value};
use cuda2wasm_opt::threads::{Phase, Shape, Shapes};
use rustc_hash::FxHashSet;

use super::Source;
use super::rows::Pairing;
use super::simd::lane_size;
use super::version::{Assumes, Version};

/// Up to this many instructions and without a loop, a step's overhead counts more than its lanes.
const LIGHT: usize = 120;
/// Past this many instructions, a version without masks is not worth its size.
const HEAVY: usize = 1200;

/// Up to this many instructions, a phase of a block with several rows gets a version for two.
const PAIRED: usize = 300;

pub struct Strategy<'a> {
    /// The version that ordinary launches run.
    pub usual: Version<'a>,
    pub order: Order<'a>,
    /// Whether the phase tells the block's rows apart.
    pub has_rows: bool,
}

/// How steps cover a block. A `general` version assumes nothing, for the launches that need it.
pub enum Order<'a> {
    Rows(Rows, Option<Version<'a>>),
    /// Each step is one warp.
    Warps {
        general: Version<'a>,
    },
}

/// The lanes in each kind of step along a row.
pub struct Rows {
    /// In a step that takes two rows at once.
    pub pairs: Option<(Pairing, u32)>,
    /// In a step that is full, if those have code of their own.
    pub full: Option<u32>,
    /// In any other.
    pub partial: u32,
}

impl<'a> Strategy<'a> {
    pub fn choose(source: &Source, phase: &'a Phase) -> Self {
        let has = |test: fn(Op) -> bool| phase.body.contains(&|inst| test(inst.op));
        let version = |assumes| Version::new(source, phase, assumes);
        let has_rows = has(|op| matches!(op, Op::Special(Special::ThreadIdx(_))));
        if has(Op::involves_warp) {
            let order = Order::Warps { general: version(Assumes::Nothing) };
            return Self { usual: version(Assumes::WholeWarps), order, has_rows };
        }
        let size = phase.body.size() + phase.loads.len() + phase.stores.len();
        let loops = has(|op| op == Op::Loop);
        let light = size <= LIGHT && !loops;
        let usual = version(if light { Assumes::Comparisons } else { Assumes::Guard });

        let registers = registers(source, phase, &usual.shapes);
        let width = width(registers, size);
        let uses_y = has(|op| op == Op::Special(Special::ThreadIdx(Axis::Y)));
        let pairs = (uses_y && size <= PAIRED && registers <= 1)
            .then(|| Some((Pairing::new(source, phase, &usual)?, width)))
            .flatten();
        let partial = if loops || size > HEAVY { width } else { 4 };
        let rows = Rows { pairs, full: (size <= HEAVY).then_some(width), partial };
        let needs_general = !usual.divisors.is_empty() || uses_y && partial > 4;
        let general = needs_general.then(|| version(Assumes::Nothing));
        Self { usual, order: Order::Rows(rows, general), has_rows }
    }

    /// The most threads that run at a time.
    pub fn width(&self) -> u32 {
        match &self.order {
            Order::Rows(Rows { pairs: Some((_, width)), .. }, _) => 2 * width,
            Order::Rows(rows, _) => rows.full.unwrap_or(rows.partial),
            Order::Warps { .. } => WARP_SIZE,
        }
    }
}

/// More vectors in a step hide latency and share scalar work, until they outnumber the registers.
fn width(registers: u32, size: usize) -> u32 {
    match (registers, size) {
        (..=3, ..=400) => 16,
        (..=8, ..=HEAVY) => 8,
        _ => 4,
    }
}

/// The most vectors that each four lanes keep through an innermost loop.
fn registers(source: &Source, phase: &Phase, shapes: &Shapes) -> u32 {
    let mut registers = 0;
    phase.body.walk(&mut |inst| {
        if inst.op == Op::Loop && !inst.blocks[0].contains(&|inner| inner.op == Op::Loop) {
            registers = registers.max(held_through(source, inst, shapes));
        }
    });
    registers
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
