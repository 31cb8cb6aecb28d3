//! Finds a lock that is chosen from several.
//!
//! A loop that tries one place after another seems to get on, as in a hash table. But if the place
//! is given back after the loop it is a lock, and the lanes that have left may hold them all.

use cuda2wasm_ir::{AtomicOp, Block, Function, Inst, Op, Span, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Constants;

/// The loop that takes such a lock.
pub fn held_lock(kernel: &Function, constants: &Constants) -> Option<Span> {
    Finder { constants, arrays: FxHashMap::default(), taken: FxHashMap::default() }
        .block(&kernel.body)
}

struct Finder<'a> {
    constants: &'a Constants,
    /// The pointer from which each other is computed.
    arrays: FxHashMap<Value, Value>,
    /// The arrays in which a loop has taken a place since the last barrier.
    taken: FxHashMap<Value, Span>,
}

impl Finder<'_> {
    fn block(&mut self, block: &Block) -> Option<Span> {
        block.insts.iter().find_map(|inst| self.inst(inst))
    }

    fn inst(&mut self, inst: &Inst) -> Option<Span> {
        if let Some(found) = inst.blocks.iter().find_map(|inner| self.block(inner)) {
            return Some(found);
        }
        match inst.op {
            Op::PtrAdd => _ = self.arrays.insert(inst.result(), self.array(inst)),
            Op::Barrier(_) => self.taken.clear(),
            Op::Loop => self.note_taken(inst),
            op if swaps(op) || matches!(op, Op::Store(_)) => {
                self.constants.get(*inst.args.last()?)?;
                return self.taken.get(&self.array(inst)).copied();
            }
            _ => {}
        }
        None
    }

    /// A loop takes a place if it swaps a constant at a changing address, and looks at the result.
    fn note_taken(&mut self, repeated: &Inst) {
        let (mut changing, mut used) = (FxHashSet::<Value>::default(), FxHashSet::default());
        repeated.for_each_use(&mut |value| _ = used.insert(value));
        changing.extend(&repeated.blocks[0].params);
        repeated.walk(&mut |inst| {
            changing.extend(&inst.results);
            if swaps(inst.op)
                && changing.contains(&inst.args[0])
                && self.constants.get(inst.args[1]).is_some()
                && used.contains(&inst.result())
            {
                self.taken.entry(self.array(inst)).or_insert(repeated.span);
            }
        });
    }

    fn array(&self, inst: &Inst) -> Value {
        *self.arrays.get(&inst.args[0]).unwrap_or(&inst.args[0])
    }
}

fn swaps(op: Op) -> bool {
    matches!(op, Op::Atomic(AtomicOp::Cas | AtomicOp::Exchange, _))
}
