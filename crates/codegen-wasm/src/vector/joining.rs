//! Runs neighbouring blocks as one wider block, where no thread could tell.
//!
//! If a kernel knows `blockIdx.x` and `threadIdx.x` only as `blockIdx.x * blockDim.x + threadIdx.x`,
//! `threadIdx.x` can simply run on past the end of its block. Rows get longer, so memory is walked
//! in sequence, and narrow blocks fill their steps.

use cuda2wasm_format::abi;
use cuda2wasm_ir::{
    Axis, BinaryOp, CompareOp, Conversion, Function, GlobalKind, Inst, Module, Op, Special, Value,
};
use cuda2wasm_opt::threads::{Constants, Phase, Shape, is_barrier};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Source;
use super::rows::across_rows;
use super::strategy::Strategy;
use crate::code::{Code, Node};
use crate::launch::Launch;
use crate::worker::Company;

/// The longest row for kernels that stream through memory: a few rows still fit in the cache.
const LONG_ROW: u32 = 8192;
/// The longest row for a grid-stride loop, whose every round starts the prefetcher anew.
const ROUND_ROW: u32 = 65536;
/// The longest row for kernels whose rows share cache lines: just one step.
const SHORT_ROW: u32 = 16;

/// A kernel whose blocks may be joined.
#[derive(Clone, Copy)]
pub struct Joining {
    /// The constant that the kernel writes for `blockDim.x`, which must then be right.
    block_width: Option<i64>,
}

/// What part of the global index a value is, apart from terms that have nothing to do with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Thread,
    ThreadPlus,
    Block,
    BlockStart,
}

impl Joining {
    /// `kernel` is as the optimiser left it.
    pub fn find(module: &Module, kernel: &Function) -> Option<Self> {
        let is_shared =
            |id| matches!(module.globals[id].kind, GlobalKind::Shared | GlobalKind::DynamicShared);
        if kernel.body.contains(&|inst| matches!(inst.op, Op::GlobalAddr(id) if is_shared(id))) {
            return None;
        }
        let mut finder = Finder {
            constants: Constants::of(kernel),
            parts: FxHashMap::default(),
            block_dims: FxHashSet::default(),
            block_width: None,
        };
        let mut possible = true;
        kernel.body.walk(&mut |inst| possible &= finder.follow(inst).is_some());
        let passes_on = |inst: &Inst| {
            inst.blocks.iter().flat_map(|b| &b.yields).any(|v| finder.parts.contains_key(v))
        };
        (possible && !kernel.body.contains(&passes_on))
            .then_some(Self { block_width: finder.block_width })
    }

    pub fn company(self, code: &mut Code, launch: &Launch, source: &Source) -> Company {
        // The rounds of a grid-stride loop lie far apart, so each must be long.
        let has_rounds = source.function.body.contains(&is_barrier);
        Company { most: self.most(code, launch, source, has_rounds), is_needed: has_rounds }
    }

    /// The most blocks to join.
    fn most(self, code: &mut Code, launch: &Launch, source: &Source, has_rounds: bool) -> Node {
        let width = launch.block_dim[0];
        let streams = source.plan.phases.values().all(|phase| streams(source, phase));
        let longest = if has_rounds { ROUND_ROW } else { LONG_ROW };
        let row = code.word(if streams { longest } else { SHORT_ROW });
        let mut most = code.binary(BinaryOp::Udiv, row, width);
        if source.storage.is_by_rank() {
            let (limit, threads) = (code.word(abi::MAX_THREADS), launch.threads(code));
            let fit = code.binary(BinaryOp::Udiv, limit, threads);
            most = code.binary(BinaryOp::Umin, most, fit);
        }
        let (most, one) = (code.with(BinaryOp::Umax, most, 1), code.word(1));
        let Some(written) = self.block_width else { return most };
        let is_right = code.compare_with(CompareOp::Eq, width, written);
        code.select(is_right, most, one)
    }
}

/// Whether a phase has nothing to gain from taking the rows of a narrow block one after another.
fn streams(source: &Source, phase: &Phase) -> bool {
    if !phase.body.contains(&|inst| inst.op == Op::Special(Special::ThreadIdx(Axis::Y))) {
        return true;
    }
    let (strategy, across_rows) = (Strategy::choose(source, phase), across_rows(source, phase));
    let shape = |inst: &Inst| match inst.op {
        Op::Load(_) | Op::Store(_) => strategy.usual().0.shapes.of(inst.args[0]),
        _ => Shape::Uniform,
    };
    let goes_down_columns = |inst: &Inst| matches!(shape(inst), Shape::Affine(None | Some(64..)));
    let serves_every_row =
        |inst: &Inst| shape(inst) != Shape::Uniform && across_rows.is_uniform(inst.args[0]);
    !phase.body.contains(&|inst| {
        goes_down_columns(inst) || inst.op == Op::Loop && inst.contains(&serves_every_row)
    })
}

struct Finder {
    constants: Constants,
    parts: FxHashMap<Value, Part>,
    block_dims: FxHashSet<Value>,
    block_width: Option<i64>,
}

impl Finder {
    /// `None` if `inst` could tell the blocks apart.
    fn follow(&mut self, inst: &Inst) -> Option<()> {
        use Part::*;
        let part = |index: usize| inst.args.get(index).and_then(|arg| self.parts.get(arg)).copied();
        let extends = matches!(inst.op, Op::Convert(Conversion::Sext | Conversion::Zext));
        let found = match (inst.op, part(0), part(1)) {
            (Op::Special(Special::ThreadIdx(Axis::X)), ..) => Thread,
            (Op::Special(Special::BlockIdx(Axis::X)), ..) => Block,
            (_, Some(part @ (Thread | Block)), _) if extends => part,
            (Op::Binary(BinaryOp::Mul | BinaryOp::Shl), Some(Block), None) => {
                self.scaled(inst.op, inst.args[1])?
            }
            (Op::Binary(BinaryOp::Mul), None, Some(Block)) => self.scaled(inst.op, inst.args[0])?,
            (Op::Binary(BinaryOp::Add), a, b) => match (a.min(b), a.max(b)) {
                (None, None) | (Some(Thread | ThreadPlus), Some(BlockStart)) => return Some(()),
                (None, Some(Thread | ThreadPlus)) => ThreadPlus,
                (None, Some(BlockStart)) => BlockStart,
                _ => return None,
            },
            _ => {
                if inst.op == Op::Special(Special::BlockDim(Axis::X))
                    || extends && self.block_dims.contains(&inst.args[0])
                {
                    self.block_dims.insert(inst.result());
                }
                let uses_part = inst.args.iter().any(|arg| self.parts.contains_key(arg));
                return (!uses_part && !belongs_to_block(inst.op)).then_some(());
            }
        };
        self.parts.insert(inst.result(), found);
        Some(())
    }

    /// The block's index, multiplied or shifted by `amount`.
    fn scaled(&mut self, op: Op, amount: Value) -> Option<Part> {
        let shifts = op == Op::Binary(BinaryOp::Shl);
        if shifts || !self.block_dims.contains(&amount) {
            let amount = self.constants.get(amount).filter(|amount| (0..=1024).contains(amount))?;
            let width = if shifts { 1i64.checked_shl(amount as u32)? } else { amount };
            (width <= 1024 && *self.block_width.get_or_insert(width) == width).then_some(())?;
        }
        Some(Part::BlockStart)
    }
}

/// Whether an operation works with the block's other threads, or names the block.
fn belongs_to_block(op: Op) -> bool {
    match op {
        Op::Barrier(_) | Op::Special(Special::ThreadRank) | Op::Print | Op::Trap(_) => true,
        op => op.involves_warp(),
    }
}
