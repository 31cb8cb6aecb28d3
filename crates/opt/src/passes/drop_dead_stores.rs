//! Drops a store that a later one in its block overwrites before anything can read it.

use cuda2wasm_ir::{Block, Function, Op};

use super::Context;
use crate::analysis::{Location, Memory};

/// The most later stores to compare with.
const WINDOW: usize = 32;

pub fn run(function: &mut Function, context: &Context) -> bool {
    sweep(&Memory::new(function, context), &mut function.body)
}

fn sweep(memory: &Memory, block: &mut Block) -> bool {
    let (mut overwritten, mut changed) = (Vec::<Location>::new(), false);
    block.insts.reverse();
    block.insts.retain_mut(|inst| {
        inst.blocks.iter_mut().for_each(|inner| changed |= sweep(memory, inner));
        match inst.op {
            op if op.is_pure() => {}
            Op::Load(access) if !access.volatile => {
                let read = memory.location(inst.args[0], access.ty.size());
                overwritten.retain(|location| !location.may_overlap(&read));
            }
            Op::Store(access) if !access.volatile => {
                let written = memory.location(inst.args[0], access.ty.size());
                if overwritten.contains(&written) {
                    changed = true;
                    return false;
                }
                overwritten.insert(0, written);
                overwritten.truncate(WINDOW);
            }
            _ => overwritten.clear(),
        }
        true
    });
    block.insts.reverse();
    changed
}
