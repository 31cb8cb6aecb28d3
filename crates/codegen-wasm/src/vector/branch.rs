//! An `If` in a step: a real branch where the lanes agree, and otherwise both arms under masks.

use cuda2wasm_ir::{Block, Inst, Op};

use super::cost;
use super::merge::Merge;
use super::simd::{Lanes, Mask};
use super::sparse::{Sparse, Takers};
use super::step::Step;
use crate::code::Node;

/// An arm of at most this many pure instructions costs less than the test that would skip it.
const CHEAP_ARM: usize = 6;
/// A branch of at most this many instructions gets a copy for when an index test holds in all lanes.
const COPIED_BRANCH: usize = 80;

impl Step<'_> {
    pub fn branch(&mut self, inst: &Inst) {
        let (results, then, otherwise) =
            (self.merge(&inst.results), &inst.blocks[0], &inst.blocks[1]);
        match self.get(inst.args[0], 0) {
            _ if self.rows[0].holds == Some(inst.args[0]) => self.arm(then, &results, None),
            Lanes::Mask(mask) => self.diverge(inst, &mask, &results),
            condition => {
                self.simd.code.open_if(condition.base());
                self.arm(then, &results, None);
                self.simd.code.open_else();
                self.arm(otherwise, &results, None);
                self.simd.code.close();
            }
        }
        self.receive(&results);
    }

    fn diverge(&mut self, inst: &Inst, mask: &Mask, results: &Merge) {
        let blocks = [&inst.blocks[0], &inst.blocks[1]];
        let opposite = self.simd.invert(mask);
        let mut arms = [(blocks[0], mask), (blocks[1], &opposite)];
        let (done, was_rare) = (self.simd.code.open_block(), self.rare);
        let (larger, larger_mask) = arms[usize::from(blocks[1].size() > blocks[0].size())];
        let is_small =
            larger.size() <= COPIED_BRANCH && !larger.contains(&|inst| inst.op == Op::Loop);
        if !self.rare && is_small && self.may_hold(larger_mask.all) {
            let mixed = self.simd.code.open_block();
            self.simd.code.br_unless(larger_mask.all, mixed);
            self.arm(larger, results, None);
            self.simd.code.br(done);
            self.simd.code.close();
            self.rare = true;
        }
        // The first arm's results need no blending, so a cheap arm goes first.
        arms.rotate_left(usize::from(is_cheap(blocks[1])));
        for (index, (block, mask)) in arms.into_iter().enumerate() {
            let blended = (index == 1).then_some(&mask.vectors[..]);
            if is_cheap(block) {
                self.arm(block, results, blended);
                continue;
            }
            self.masked_arm(inst, block, mask, results, blended);
        }
        self.simd.code.close();
        self.rare = was_rare;
    }

    /// Runs an arm of `inst`, unless no active lane is in `mask`.
    fn masked_arm(
        &mut self,
        inst: &Inst,
        block: &Block,
        mask: &Mask,
        results: &Merge,
        blended: Option<&[Node]>,
    ) {
        let shapes = &self.version.shapes;
        if let Some((lane, true)) = mask.lone
            && let Some(sparse) = Sparse::new(block, |value| !shapes.is_uniform(value))
        {
            let takes = self.is_active(lane);
            self.simd.code.open_if(takes);
            self.sparsely(&sparse, Takers::One(lane));
            self.pass(results, &block.yields, blended);
            return self.simd.code.close();
        }
        let skip = self.simd.code.open_block();
        if self.may_hold(mask.none) {
            self.simd.code.br_if(mask.none, skip);
        }
        let lanes = self.simd.narrow(&self.active, &mask.vectors);
        let any = self.simd.any(&lanes);
        self.simd.code.open_if(any);
        let inner = self.simd.activate(lanes);
        if let Some(sparse) = cost::sparse_arm(self.source, shapes, inst, block) {
            let bits = self.simd.active_bits(&inner);
            self.sparsely(&sparse, Takers::Several(bits));
            self.pass(results, &block.yields, blended);
        } else {
            let outer = std::mem::replace(&mut self.active, inner);
            self.arm(block, results, blended);
            self.active = outer;
        }
        self.simd.code.close();
        self.simd.code.close();
    }

    fn arm(&mut self, block: &Block, results: &Merge, mask: Option<&[Node]>) {
        self.insts(&block.insts);
        self.pass(results, &block.yields, mask);
    }

    fn may_hold(&self, test: Node) -> bool {
        self.simd.code.known(test).is_none_or(|known| known.bits() != 0)
    }
}

fn is_cheap(block: &Block) -> bool {
    block.insts.len() <= CHEAP_ARM && block.insts.iter().all(|inst| inst.op.is_pure())
}
