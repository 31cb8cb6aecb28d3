//! Moves pure code out of the loops in which it gives the same result each time.
//!
//! An `If` of pure code moves whole or not at all, so that a rare path stays rare.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Block, Function, Inst, Op, Value};

use super::Context;
use crate::analysis::is_pure_tree;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let mut hoister = Hoister::default();
    hoister.block(&mut function.body);
    hoister.changed
}

#[derive(Default)]
struct Hoister {
    /// The number of loops around each value that has been met.
    depths: SecondaryMap<Value, usize>,
    /// What goes before each of the loops that the walk is in.
    hoisted: Vec<Vec<Inst>>,
    changed: bool,
}

impl Hoister {
    fn block(&mut self, block: &mut Block) {
        let depth = self.hoisted.len();
        block.params.iter().for_each(|&param| self.depths[param] = depth);
        for mut inst in std::mem::take(&mut block.insts) {
            let mut target = depth;
            if inst.op == Op::Loop {
                self.hoisted.push(Vec::new());
                self.block(&mut inst.blocks[0]);
                block.insts.extend(self.hoisted.pop().into_iter().flatten());
            } else if depth == 0 || !is_pure_tree(&inst) {
                inst.blocks.iter_mut().for_each(|arm| self.block(arm));
            } else if !inst.contains(&|inst| matches!(inst.op, Op::Load(_))) {
                target = 0;
                inst.for_each_use(&mut |value| target = target.max(self.depths[value]));
            }
            inst.results.iter().for_each(|&result| self.depths[result] = target);
            self.changed |= target < depth;
            self.hoisted.get_mut(target).unwrap_or(&mut block.insts).push(inst);
        }
    }
}
