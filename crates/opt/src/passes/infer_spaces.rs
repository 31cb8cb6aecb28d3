//! Marks each access with the address space that its pointer is known to lead into.

use cuda2wasm_ir::{Access, Function, Op, Space};

use super::Context;
use crate::analysis::Origins;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let origins = Origins::new(function, context);
    let mut changed = false;
    function.body.walk_mut(&mut |inst| {
        let writes = inst.op.writes_memory();
        if let Op::Load(Access { space, .. })
        | Op::Store(Access { space, .. })
        | Op::Atomic(_, space) = &mut inst.op
            && let known = origins.get(inst.args[0]).space
            && ![Space::Generic, *space].contains(&known)
            && !(writes && known == Space::Constant)
        {
            *space = known;
            changed = true;
        }
    });
    changed
}
