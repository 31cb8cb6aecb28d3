//! What threads in lockstep cannot do.

use cuda2wasm_ir::{AtomicOp, Block, Function, Inst, Op, Space, Span, Value};
use rustc_hash::FxHashSet;

use super::{Constants, Shapes};
use crate::analysis::{Graph, breaks, for_each_merge};

/// Why a kernel's threads must be scheduled one by one, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// Why.
    pub reason: Reason,
    /// Where.
    pub span: Span,
}

/// Why a kernel's threads must be scheduled one by one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A call that was not inlined: it is recursive, or too large.
    Call,
    /// A call through a pointer.
    IndirectCall,
    /// A loop that may wait for another thread, which lockstep would never let run.
    Waits,
    /// Both sides of a branch that threads take differently have a barrier.
    SplitBarrier,
    /// Both sides of such a branch have a warp operation, and the two may wait for each other.
    SplitWarpOperation,
}

pub(super) fn find(kernel: &Function) -> Result<(), Obstacle> {
    let (shapes, constants) = (Shapes::across_block(kernel, |_| false), Constants::of(kernel));
    let mut found = None;
    kernel.body.walk(&mut |inst| {
        let reason = match inst.op {
            Op::Call(_) => Reason::Call,
            Op::CallIndirect => Reason::IndirectCall,
            Op::Loop if waits(&inst.blocks[0], &constants) => Reason::Waits,
            Op::If if !shapes.is_uniform(inst.args[0]) && arms_meet(&inst.blocks, &constants) => {
                Reason::SplitWarpOperation
            }
            _ => return,
        };
        found.get_or_insert(Obstacle { reason, span: inst.span });
    });
    found.map_or(Ok(()), Err)
}

/// Whether lanes may meet across two arms: at the same kind of operation, with the same mask.
pub fn arms_meet(arms: &[Block], constants: &Constants) -> bool {
    let operations = |arm: &Block| {
        let mut found = FxHashSet::default();
        arm.walk(&mut |inst| {
            if matches!(inst.op, Op::WarpSync | Op::Shuffle(_) | Op::Ballot) {
                found.insert((inst.op, constants.get(inst.args[0])));
            }
        });
        found
    };
    let otherwise = operations(&arms[1]);
    let meets = |(op, mask): (Op, Option<i64>)| {
        let same_mask = |other: Option<i64>| mask.zip(other).is_none_or(|(a, b)| a == b);
        otherwise.iter().any(|&(other, other_mask)| other == op && same_mask(other_mask))
    };
    !otherwise.is_empty() && operations(&arms[0]).into_iter().any(meets)
}

/// Whether leaving the loop can depend on a value that only another thread will change.
pub fn waits(body: &Block, constants: &Constants) -> bool {
    let watches = |inst: &Inst| match inst.op {
        Op::Load(access) => access.volatile && access.space != Space::Local,
        op => matches!(op, Op::Atomic(..)),
    };
    // Between two barriers every other thread gets its turn.
    if !body.contains(&watches) || body.insts.iter().any(super::is_barrier) {
        return false;
    }
    let sources = sources(body);
    let deciding = sources.reach(breaks(body).map(|exit| exit.args[0]).collect());
    let changes = |value: Value| {
        let behind = sources.reach(vec![value]);
        body.params.iter().any(|&param| behind.contains(param))
    };
    let decides = |inst: &Inst| inst.results.iter().any(|&result| deciding.contains(result));
    // Through memory that the loop writes, anything that it read may decide.
    let through_memory = body
        .contains(&|inst| matches!(inst.op, Op::Store(a) if a.space == Space::Local))
        && body.contains(&|inst| {
            matches!(inst.op, Op::Load(a) if a.space == Space::Local) && decides(inst)
        });
    body.contains(&|inst| {
        let progresses = || match inst.op {
            // Taking a ticket, trying another place, or trying again with what was found.
            Op::Atomic(AtomicOp::Add, _) if constants.get(inst.args[1]).is_some_and(|n| n != 0) => {
                true
            }
            Op::Atomic(AtomicOp::Cas, _) => changes(inst.args[0]) || changes(inst.args[1]),
            Op::Atomic(..) => changes(inst.args[0]),
            _ => false,
        };
        watches(inst) && (through_memory || decides(inst)) && !progresses()
    })
}

/// Edges from each value of a loop to those that it is computed from or chosen by.
fn sources(body: &Block) -> Graph {
    let mut sources = Graph::default();
    body.params.iter().zip(&body.yields).for_each(|(&param, &next)| sources.add(param, next));
    body.walk(&mut |inst| {
        for_each_merge(inst, &mut |from, to| sources.add(to, from));
        let exits = inst.blocks.iter().flat_map(breaks).map(|exit| &exit.args[0]);
        for &deciding in inst.args.iter().chain(exits) {
            inst.results.iter().for_each(|&result| sources.add(result, deciding));
        }
    });
    sources
}
