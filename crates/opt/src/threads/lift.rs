//! Takes pure code that is the same for a whole block out of the branches and loops around it,
//! so that it can run once rather than in every step. A thread's own index and slots go with it.

use cuda2wasm_ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::{Shapes, has_barrier};

pub(super) fn lift_uniform_code(kernel: &mut Function) {
    let shapes = Shapes::across_block(kernel, |_| false);
    lift_in(&mut kernel.body, &shapes);
}

/// Whether it is pure, or an `If` of nothing else.
pub(super) fn is_arithmetic(inst: &Inst) -> bool {
    !inst.contains(&|inst| !inst.op.is_pure() && inst.op != Op::If)
}

/// `block` runs once for the block of threads.
fn lift_in(block: &mut Block, shapes: &Shapes) {
    for mut inst in std::mem::take(&mut block.insts) {
        if has_barrier(&inst) {
            inst.blocks.iter_mut().for_each(|inner| lift_in(inner, shapes));
        } else if !is_arithmetic(&inst) {
            let mut lifter =
                Lifter { shapes, lifted: &mut block.insts, left: FxHashSet::default() };
            inst.blocks.iter_mut().for_each(|inner| lifter.block(inner));
        }
        block.insts.push(inst);
    }
}

struct Lifter<'a> {
    shapes: &'a Shapes,
    lifted: &'a mut Vec<Inst>,
    /// The values that stay where they are.
    left: FxHashSet<Value>,
}

impl Lifter<'_> {
    fn block(&mut self, block: &mut Block) {
        self.left.extend(&block.params);
        for mut inst in std::mem::take(&mut block.insts) {
            let arithmetic = is_arithmetic(&inst);
            let mut movable = arithmetic;
            if arithmetic {
                inst.for_each_use(&mut |value| {
                    movable &= self.shapes.is_uniform(value) && !self.left.contains(&value)
                });
            } else {
                // An arithmetic `If` stays whole, so that a rare path stays rare.
                inst.blocks.iter_mut().for_each(|inner| self.block(inner));
            }
            let is_uniform = inst.results.iter().all(|&result| self.shapes.is_uniform(result));
            if movable && (is_uniform || inst.args.is_empty()) {
                self.lifted.push(inst);
            } else {
                self.left.extend(&inst.results);
                block.insts.push(inst);
            }
        }
    }
}
