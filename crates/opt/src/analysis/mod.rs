//! Facts about one function, as one thread sees it.

mod bits;
mod expr;
mod graph;
mod loop_depths;
mod memory;
mod origins;
mod scopes;
mod slots;

pub use bits::{Arguments, Bits, small_integers};
pub use expr::{Expr, Exprs};
pub use graph::{Graph, for_each_merge};
pub use loop_depths::LoopDepths;
pub use memory::{Effect, Location, Memory};
pub use origins::{Object, Origins};
pub use scopes::{Scope, Scopes};
pub use slots::{Place, SlotUses};

use cuda2wasm_ir::{Block, Inst, Op, Space, Value};

/// The `BreakIf`s that leave the loop whose body this is.
pub fn breaks(body: &Block) -> impl Iterator<Item = &Inst> {
    body.insts.iter().filter(|inst| inst.op == Op::BreakIf)
}

/// The exit at the top of a loop's body, before anything with an effect.
pub fn first_exit(body: &Block) -> Option<&Inst> {
    body.insts.iter().find(|inst| !inst.op.is_pure()).filter(|first| first.op == Op::BreakIf)
}

/// The arguments that point to memory which an instruction reads or writes itself.
pub fn addresses(inst: &Inst) -> &[Value] {
    match inst.op {
        Op::Load(_) | Op::Store(_) | Op::Atomic(..) | Op::Zero { .. } => &inst.args[..1],
        Op::Copy { .. } => &inst.args,
        _ => &[],
    }
}

/// The bytes that an instruction touches at each of its [`addresses`], unless it is atomic.
pub fn access_size(op: Op) -> Option<u32> {
    match op {
        Op::Load(access) | Op::Store(access) => Some(access.ty.size()),
        Op::Copy { size, .. } | Op::Zero { size, .. } => Some(size),
        _ => None,
    }
}

/// Whether it is a volatile load or store.
pub fn is_volatile(op: Op) -> bool {
    matches!(op, Op::Load(access) | Op::Store(access) if access.volatile)
}

/// Whether it is pure, or a load that is not volatile.
pub fn only_reads(op: Op) -> bool {
    op.is_pure() || matches!(op, Op::Load(access) if !access.volatile)
}

/// Whether it and all that is nested in it give the same results wherever they run: they are pure,
/// branches, or loads of constant memory. Such a load may fault where the source would not run it.
pub fn is_pure_tree(inst: &Inst) -> bool {
    !inst.contains(&|inst| match inst.op {
        Op::Load(access) => access.volatile || access.space != Space::Constant,
        op => !op.is_pure() && op != Op::If,
    })
}
