//! Finds what no shader can do.

use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_ir::{BarrierKind, Function, Module, Op};
use cuda2wasm_opt::threads::{Constants, held_lock, waits};

use super::Obstacle;

/// `functions` are a kernel and those that it reaches.
pub fn find<'a>(
    functions: impl Iterator<Item = &'a Function>,
    module: &Module,
) -> Result<(), Obstacle> {
    let mut found = Vec::new();
    for function in functions {
        let constants = Constants::of(function);
        function.body.walk(&mut |inst| {
            let reason = match inst.op {
                Op::Loop if waits(&inst.blocks[0], &constants) => Reason::Waiting,
                Op::Barrier(BarrierKind::Grid) => Reason::GridSync,
                Op::GlobalAddr(id) if module.globals[id].is_heap() => Reason::Heap,
                Op::Fence => Reason::Fence,
                _ => return,
            };
            found.push(Obstacle { reason, span: inst.span });
        });
        let lock = held_lock(function, &constants);
        found.extend(lock.map(|span| Obstacle { reason: Reason::Waiting, span }));
    }
    // A lock has fences too, but it is the waiting that has to go.
    let rank =
        |reason| (!matches!(reason, Reason::GridSync | Reason::Heap), reason != Reason::Waiting);
    found.into_iter().min_by_key(|found| rank(found.reason)).map_or(Ok(()), Err)
}
