//! How a kernel's values and control flow differ across a block's threads, and its split into
//! phases at barriers.

mod converge;
mod induction;
mod interchange;
mod lift;
mod locks;
mod obstacle;
mod phases;
mod resolve;
mod shape;
mod stall;
mod transpose;

use cuda2wasm_ir::{Function, Inst, Op};

pub use converge::{Lockstep, converge, count_is, guard};
pub use locks::held_lock;
pub use obstacle::{Obstacle, Reason, arms_meet, waits};
pub use phases::{Cell, Phase, PhaseId, Plan, Region, Stage, split};
pub use shape::{Constants, Shape, Shapes};

/// What [`prepare`] did that a back end must know of.
#[derive(Clone, Copy)]
pub struct Prepared {
    /// Whether threads may have traded their indexes, which then tell where a block's edges are.
    pub is_transposed: bool,
}

/// Rewrites a kernel so that all of a block's threads reach each barrier together, as [`split`]
/// needs. Between barriers, threads may then run in lockstep and warps in any order.
pub fn prepare(kernel: &mut Function) -> Result<Prepared, Obstacle> {
    obstacle::find(kernel)?;
    converge(kernel, Lockstep { waits: is_barrier, arms_in_turn: false })?;
    interchange::interchange_loops(kernel);
    let is_transposed = transpose::transpose_threads(kernel);
    induction::split_inductions(kernel);
    lift::lift_uniform_code(kernel);
    Ok(Prepared { is_transposed })
}

/// Whether it is a barrier, or has one nested in it.
pub fn has_barrier(inst: &Inst) -> bool {
    inst.contains(&is_barrier)
}

/// Whether it is a barrier.
pub fn is_barrier(inst: &Inst) -> bool {
    matches!(inst.op, Op::Barrier(_))
}
