//! How often each value changes.

use std::ops::Index;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Block, Function, Op, Value};

/// For each value, the number of loops that would be around it with everything pure hoisted.
pub struct LoopDepths(SecondaryMap<Value, u32>);

impl LoopDepths {
    pub fn new(function: &Function) -> Self {
        let mut depths = Self(SecondaryMap::new());
        depths.block(&function.body, 0);
        depths
    }

    fn block(&mut self, block: &Block, depth: u32) {
        block.params.iter().for_each(|&param| self.0[param] = depth);
        for inst in &block.insts {
            let deepest_arg = || inst.args.iter().map(|&arg| self[arg]).max().unwrap_or(0);
            let own = if inst.op.is_pure() { deepest_arg() } else { depth };
            inst.results.iter().for_each(|&result| self.0[result] = own);
            let inner_depth = depth + u32::from(inst.op == Op::Loop);
            inst.blocks.iter().for_each(|inner| self.block(inner, inner_depth));
        }
    }
}

impl Index<Value> for LoopDepths {
    type Output = u32;

    fn index(&self, value: Value) -> &u32 {
        &self.0[value]
    }
}
