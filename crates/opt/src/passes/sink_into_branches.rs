//! Moves a pure instruction into the arm that alone uses it, but never into a loop.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Block, Function, Inst, Op, Value};

use super::Context;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let mut sinker = Sinker::default();
    sinker.take(&mut function.body, None, true);
    let changed = sinker.blocks.iter().any(|block| !block.arrivals.is_empty());
    put_back(&mut function.body, &mut sinker.blocks.into_iter());
    changed
}

/// A block. They are numbered as a backward walk enters them, so a parent's number is smaller.
struct Node {
    parent: usize,
    /// The nearest loop body or function body, which may be this block.
    body: usize,
    /// What sinks into it, last first.
    arrivals: Vec<Inst>,
}

#[derive(Default)]
struct Sinker {
    blocks: Vec<Node>,
    /// The innermost block around all the uses of each value.
    used_in: SecondaryMap<Value, Option<usize>>,
}

impl Sinker {
    fn take(&mut self, block: &mut Block, parent: Option<usize>, is_body: bool) {
        let (here, parent) = (self.blocks.len(), parent.unwrap_or(0));
        let body = if is_body { here } else { self.blocks[parent].body };
        self.blocks.push(Node { parent, body, arrivals: Vec::new() });
        block.yields.iter().for_each(|&value| self.note_use(value, here));
        for mut inst in std::mem::take(&mut block.insts).into_iter().rev() {
            let is_loop = inst.op == Op::Loop;
            inst.blocks.iter_mut().for_each(|inner| self.take(inner, Some(here), is_loop));
            let mut target = here;
            if inst.op.is_pure() && !inst.args.is_empty() {
                target = self.used_in[inst.result()].unwrap_or(here);
                while self.blocks[target].body != body {
                    target = self.blocks[self.blocks[target].body].parent;
                }
            }
            inst.args.iter().for_each(|&arg| self.note_use(arg, target));
            let list =
                if target == here { &mut block.insts } else { &mut self.blocks[target].arrivals };
            list.push(inst);
        }
    }

    fn note_use(&mut self, value: Value, mut block: usize) {
        let mut other = self.used_in[value].unwrap_or(block);
        while block != other {
            (block, other) = (self.blocks[block.max(other)].parent, block.min(other));
        }
        self.used_in[value] = Some(block);
    }
}

/// Adds each block's arrivals, and undoes the reversal that [`Sinker::take`] left.
fn put_back(block: &mut Block, nodes: &mut impl Iterator<Item = Node>) {
    let node = nodes.next().expect("a node for each block");
    for inner in block.insts.iter_mut().flat_map(|inst| &mut inst.blocks) {
        put_back(inner, nodes);
    }
    block.insts.extend(node.arrivals);
    block.insts.reverse();
}
