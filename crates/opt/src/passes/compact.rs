//! Renumbers values and slots in order, so that tables of them have no holes.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Function, Op};

use super::Context;
use crate::edit::Renamer;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (types, slots) = (std::mem::take(&mut function.types), std::mem::take(&mut function.slots));
    Renamer::default().block(&mut function.body, &mut |old| function.types.push(types[old]));
    let mut renumbered = SecondaryMap::<_, Option<_>>::new();
    function.body.walk_mut(&mut |inst| {
        if let Op::SlotAddr(slot) = &mut inst.op {
            let old = *slot;
            *slot = *renumbered[old].get_or_insert_with(|| function.slots.push(slots[old].clone()));
        }
    });
    true
}
