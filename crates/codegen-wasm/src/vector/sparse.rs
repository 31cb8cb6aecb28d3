//! An arm that few lanes take, or that SIMD does badly, run as scalar code for one lane after another.

use cuda2wasm_ir::{BinaryOp, Block, Inst, Op, Order, Special, Value};
use rustc_hash::FxHashSet;

use super::rows::Row;
use super::simd::{Lanes, Simd, Typed, element};
use super::step::Step;
use super::version::Version;
use crate::code::{Code, Node};
use crate::launch::Launch;

/// The most values that such an arm takes and gives, each through a slot of scratch memory.
pub const MOST_PASSED: usize = 24;

/// A block that means the same when its lanes run one after another.
pub struct Sparse<'a> {
    block: &'a Block,
    /// The values from outside that it uses.
    inputs: Vec<Value>,
    /// Those of its yields that it computes.
    outputs: Vec<Value>,
}

/// Which lanes run it.
#[derive(Clone, Copy)]
pub enum Takers {
    /// The one with this index.
    One(Node),
    /// Those whose bits are set: at least one.
    Several(Node),
}

impl<'a> Sparse<'a> {
    /// `varies` tells the values that differ between lanes.
    pub fn new(block: &'a Block, varies: impl Fn(Value) -> bool) -> Option<Self> {
        let needs_step = |inst: &Inst| match inst.op {
            Op::Special(Special::ThreadIdx(_) | Special::ThreadRank) => true,
            Op::SlotAddr(_) | Op::Print | Op::ActiveMask => true,
            op => op.involves_warp(),
        };
        if block.contains(&needs_step) {
            return None;
        }
        let mut own = FxHashSet::default();
        block.walk(&mut |inst| {
            own.extend(inst.results.iter().chain(inst.blocks.iter().flat_map(|b| &b.params)));
        });
        let outputs: Vec<Value> =
            block.yields.iter().copied().filter(|v| own.contains(v)).collect();
        let mut inputs = Vec::new();
        for inst in &block.insts {
            inst.for_each_use(&mut |value| inputs.extend(own.insert(value).then_some(value)));
        }
        // What varies goes first, where the slots are.
        inputs.order_by_key(|&input| !varies(input));
        let sparse = Self { block, inputs, outputs };
        (sparse.passed(varies) <= MOST_PASSED).then_some(sparse)
    }

    /// How many slots it needs.
    pub fn passed(&self, varies: impl Fn(Value) -> bool) -> usize {
        self.outputs.len() + self.inputs.iter().filter(|&&input| varies(input)).count()
    }
}

impl Step<'_> {
    /// Runs the block, and defines its outputs in the lanes of `takers`.
    pub fn sparsely(&mut self, sparse: &Sparse, takers: Takers) {
        let Self { source, uniforms, .. } = *self;
        let first_output = MOST_PASSED - sparse.outputs.len();
        let outputs: Vec<_> = (first_output..)
            .zip(&sparse.outputs)
            .map(|(slot, &value)| (value, self.ty(value), self.simd.slot(slot)))
            .collect();
        for row in 0..self.rows.len() {
            let (at, scratch) = (self.rows[row].at, self.simd.scratch);
            let run = |code: &mut Code, launch: &Launch, lane: Node, inputs: &[Node]| {
                let (mut row, version, last) = (Row::new(at), Version::of_one_lane(), code.word(0));
                row.values.extend(
                    sparse.inputs.iter().zip(inputs).map(|(&v, &n)| (v, Lanes::Uniform(n))),
                );
                let simd = Simd { code, launch, width: 1, last, compact: false, scratch };
                let mut step = Step::new(simd, source, &version, uniforms, row);
                step.insts(&sparse.block.insts);
                for &(value, ty, slot) in &outputs {
                    let place = element(step.simd.code, slot, lane, ty);
                    step.simd.store_all(place, &step.get(value, 0), ty);
                }
            };
            self.with_args(&sparse.inputs, row, |step, inputs: &[Typed]| match takers {
                Takers::One(lane) => {
                    let inputs = step.simd.pick_all(inputs, lane);
                    run(step.simd.code, step.simd.launch, lane, &inputs);
                }
                Takers::Several(bits) => step.simd.for_each_lane(bits, inputs, run),
            });
            for &(value, ty, slot) in &outputs {
                let lanes = self.simd.reload(slot, ty);
                self.rows[row].values.insert(value, lanes);
            }
        }
    }

    /// Whether `lane`, which may lie past the step, is active.
    pub fn is_active(&mut self, lane: Node) -> Node {
        let bits = self.simd.active_bits(&self.active);
        let own = self.simd.code.binary(BinaryOp::Ushr, bits, lane);
        self.simd.code.with(BinaryOp::And, own, 1)
    }
}
