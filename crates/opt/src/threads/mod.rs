//! How a kernel's values and control flow differ across a block's threads, and its split into
//! phases at barriers.

mod converge;
mod induction;
mod obstacle;
mod phases;
mod resolve;
mod shape;

use cuda2wasm_ir::{Function, Inst, Op};

pub use obstacle::{Obstacle, Reason};
pub use phases::{Cell, Phase, PhaseId, Plan, Region, Stage};
pub use shape::{Constants, Shape, Shapes};

/// Splits a kernel into phases, in each of which threads may run in lockstep and warps in any
/// order. It rewrites `kernel`, whose values the plan refers to.
pub fn plan(kernel: &mut Function) -> Result<Plan, Obstacle> {
    obstacle::find(kernel)?;
    converge::converge_barriers(kernel)?;
    induction::split_inductions(kernel);
    Ok(phases::split(kernel))
}

fn has_barrier(inst: &Inst) -> bool {
    inst.contains(&is_barrier)
}

fn is_barrier(inst: &Inst) -> bool {
    matches!(inst.op, Op::Barrier(_))
}
