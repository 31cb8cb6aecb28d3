//! Finds what no shader can do.

use cranelift_entity::EntitySet;
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_ir::{BarrierKind, FuncId, Function, Module, Op, Span};
use cuda2wasm_opt::threads::{Constants, held_lock, waits};

use super::Obstacle;

pub fn find(function: &Function, module: &Module) -> Result<(), Obstacle> {
    let constants = Constants::of(function);
    let mut found = Vec::new();
    function.body.walk(&mut |inst| {
        let reason = match inst.op {
            Op::Call(_) => Reason::Size,
            Op::Loop if waits(&inst.blocks[0], &constants) => Reason::Waiting,
            Op::Barrier(BarrierKind::Grid) => Reason::GridSync,
            Op::GlobalAddr(id) if module.globals[id].is_heap() => Reason::Heap,
            Op::Fence => Reason::Fence,
            _ => return,
        };
        found.push(Obstacle { reason, span: inst.span });
    });
    found.extend(
        held_lock(function, &constants).map(|span| Obstacle { reason: Reason::Waiting, span }),
    );
    if let Some(span) = recursive_call(function, module) {
        return Err(Obstacle { reason: Reason::Recursion, span });
    }
    // A lock has fences too, but it is the waiting that has to go.
    let rank =
        |reason| (!matches!(reason, Reason::GridSync | Reason::Heap), reason != Reason::Waiting);
    found.into_iter().min_by_key(|found| rank(found.reason)).map_or(Ok(()), Err)
}

fn calls(function: &Function) -> Vec<(FuncId, Span)> {
    let mut calls = Vec::new();
    function.body.walk(&mut |inst| {
        if let Op::Call(callee) = inst.op {
            calls.push((callee, inst.span));
        }
    });
    calls
}

/// A call that closes a cycle.
fn recursive_call(root: &Function, module: &Module) -> Option<Span> {
    let (mut entered, mut left) = (EntitySet::new(), EntitySet::new());
    let mut stack = vec![(None, calls(root).into_iter())];
    while let Some((caller, pending)) = stack.last_mut() {
        match pending.next() {
            Some((callee, _)) if entered.insert(callee) => {
                stack.push((Some(callee), calls(&module.functions[callee]).into_iter()));
            }
            Some((callee, span)) if !left.contains(callee) => return Some(span),
            Some(_) => {}
            None => {
                left.extend(*caller);
                stack.pop();
            }
        }
    }
    None
}
