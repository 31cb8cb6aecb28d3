//! Drops a slot that only ever holds a copy of constant memory, such as a kernel's struct argument
//! or a table of literals, and reads the original instead.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Function, Op, Slot, Space, Type};

use super::Context;
use crate::analysis::{Expr, Memory, SlotUses};
use crate::edit::{BuildMemory, Replacements, rewrite};

pub fn run(function: &mut Function, context: &Context) -> bool {
    let uses = SlotUses::new(function);
    let written_once = |slot: Slot| {
        let usage = uses.usage[slot];
        usage.copied && usage.writes == 1 && !usage.escapes
    };
    if !function.slots.keys().any(written_once) {
        return false;
    }
    let memory = Memory::new(function, context);
    let mut originals = SecondaryMap::new();
    function.body.walk(&mut |inst| {
        if let Op::Copy { size, align } = inst.op
            && let Expr::SlotAddr(slot) = memory.exprs[inst.args[0]]
            && written_once(slot)
            && size == function.slots[slot].size
            && align >= function.slots[slot].align
            && let from = memory.location(inst.args[1], size)
            && from.origin.space == Space::Constant
            && let Ok(offset) = i32::try_from(from.offset)
            // The address must be at hand wherever the slot's is.
            && (matches!(memory.exprs[from.base], Expr::GlobalAddr(_))
                || function.body.params.contains(&from.base))
        {
            originals[slot] = Some((from.base, offset));
        }
    });
    if originals.is_empty() {
        return false;
    }
    let mut addresses = Replacements::default();
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| match inst.op {
        Op::Copy { .. } if uses.slot(inst.args[0]).is_some_and(|s| originals[s].is_some()) => {}
        Op::SlotAddr(slot) if let Some((base, offset)) = originals[slot] => {
            let base = match memory.exprs[base] {
                Expr::GlobalAddr(global) => builder.value(Op::GlobalAddr(global), &[], Type::Ptr),
                _ => base,
            };
            addresses.insert(inst.result(), builder.offset(base, offset));
        }
        _ => builder.insts.push(inst),
    });
    addresses.apply(function)
}
