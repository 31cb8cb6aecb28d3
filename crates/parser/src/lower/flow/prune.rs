//! Drops the flags that no guard or `BreakIf` came to need.

use cranelift_entity::EntitySet;
use cuda2wasm_ir::{Inst, Op, Value};

/// Removes the unused values from `first_flag` on, and each `If` that is then empty.
pub fn drop_unused_flags(insts: &mut Vec<Inst>, first_flag: Value) {
    Pruner { first_flag, used: EntitySet::new() }.list(insts);
}

struct Pruner {
    first_flag: Value,
    used: EntitySet<Value>,
}

impl Pruner {
    fn list(&mut self, insts: &mut Vec<Inst>) {
        insts.reverse();
        insts.retain_mut(|inst| self.keep(inst));
        insts.reverse();
    }

    /// Prunes `inst`, after all that follows it, and tells whether anything is left.
    fn keep(&mut self, inst: &mut Inst) -> bool {
        let needed = |value: Value| value < self.first_flag || self.used.contains(value);
        if !inst.results.iter().copied().all(needed) {
            let results = inst.results.clone();
            let kept = |values: &[Value]| -> Vec<_> {
                values
                    .iter()
                    .zip(&results)
                    .filter(|(_, result)| needed(**result))
                    .map(|(v, _)| *v)
                    .collect()
            };
            inst.results = kept(&results).into();
            match inst.op {
                Op::If => inst.blocks.iter_mut().for_each(|arm| arm.yields = kept(&arm.yields)),
                // The only result of a loop made from jumps is the choice of its target.
                Op::Loop => {
                    let breaks = inst.blocks[0].insts.iter_mut().filter(|i| i.op == Op::BreakIf);
                    breaks.for_each(|exit| exit.args.truncate(1));
                }
                _ => return false,
            }
        }
        for block in &mut inst.blocks {
            self.used.extend(block.yields.iter().copied());
            self.list(&mut block.insts);
        }
        let empty = inst.results.is_empty() && inst.blocks.iter().all(|arm| arm.insts.is_empty());
        if inst.op == Op::If && empty {
            return false;
        }
        self.used.extend(inst.args.iter().copied());
        true
    }
}
