//! What threads in lockstep cannot do.

use cuda2wasm_ir::{
    AtomicOp, BarrierKind, Block, CompareOp, Function, Inst, Op, Space, Span, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::locks::held_lock;
use super::stall::Stalls;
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
    /// A barrier for the whole grid, at which a block must stop while the others run.
    GridSync,
    /// Both sides of a branch that threads take differently have a barrier.
    SplitBarrier,
    /// Both sides of such a branch have a warp operation, and the two may wait for each other.
    SplitWarpOperation,
    /// Its code for lanes is larger than the target accepts.
    TooLarge,
}

pub(super) fn find(kernel: &Function) -> Result<(), Obstacle> {
    let (shapes, constants) = (Shapes::across_block(kernel, |_| false), Constants::of(kernel));
    let mut found = None;
    kernel.body.walk(&mut |inst| {
        let reason = match inst.op {
            Op::Call(_) => Reason::Call,
            Op::CallIndirect => Reason::IndirectCall,
            Op::Barrier(BarrierKind::Grid) => Reason::GridSync,
            Op::Loop if waits(&inst.blocks[0], &constants) => Reason::Waits,
            Op::If if !shapes.is_uniform(inst.args[0]) && arms_meet(&inst.blocks, &constants) => {
                Reason::SplitWarpOperation
            }
            _ => return,
        };
        found.get_or_insert(Obstacle { reason, span: inst.span });
    });
    let lock = || Some(Obstacle { reason: Reason::Waits, span: held_lock(kernel, &constants)? });
    found.or_else(lock).map_or(Ok(()), Err)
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
    let fences = body.contains(&|inst| inst.op == Op::Fence);
    let watches = |inst: &Inst| match inst.op {
        Op::Load(access) => (access.volatile || fences) && access.space != Space::Local,
        op => matches!(op, Op::Atomic(..)),
    };
    // Between two barriers every other thread gets its turn.
    if !body.contains(&watches) || body.insts.iter().any(super::is_barrier) {
        return false;
    }
    let (mut sources, mut uses) = (Graph::default(), Graph::default());
    for_each_source(body, &mut |value, source| {
        sources.add(value, source);
        uses.add(source, value);
    });
    let deciding = sources.reach(breaks(body).map(|exit| exit.args[0]).collect());
    let mut watched = Vec::new();
    body.walk(&mut |inst| watched.extend(inst.results.iter().filter(|_| watches(inst))));
    let stalls = Stalls::new(body, constants, uses.reach(watched));
    let changes = |value: Value| {
        let (behind, mut params) = (sources.reach(vec![value]), body.params.iter().enumerate());
        params.any(|(index, &param)| behind.contains(param) && !stalls.can_stall(index))
    };
    let decides = |inst: &Inst| inst.results.iter().any(|&result| deciding.contains(result));
    // Through memory that the loop writes, anything that it read may decide.
    let through_memory = body
        .contains(&|inst| matches!(inst.op, Op::Store(a) if a.space == Space::Local))
        && body.contains(&|inst| {
            matches!(inst.op, Op::Load(a) if a.space == Space::Local) && decides(inst)
        });
    let (counters, mut used) = (counters(body, constants), FxHashSet::default());
    body.for_each_use(&mut |value| _ = used.insert(value));
    let is_read = |inst: &Inst| inst.results.iter().any(|result| used.contains(result));
    let may_wait = body.contains(&|inst| {
        // Taking a ticket, trying another place, or trying again with what was found.
        let progresses = || match inst.op {
            Op::Atomic(..) if counters.contains(&inst.args[0]) => true,
            Op::Atomic(AtomicOp::Cas, _) => changes(inst.args[0]) || changes(inst.args[1]),
            Op::Load(access) if access.volatile => false,
            _ => changes(inst.args[0]),
        };
        watches(inst) && (through_memory && is_read(inst) || decides(inst)) && !progresses()
    });
    may_wait && !searches(body, constants, &uses, &stalls) && !reads_back(body, &stalls)
}

/// Whether a loop counts through work of its own to an end, so that what it watches only cuts that
/// short. A wait that gives up after some tries does nothing else with its counter, and has more
/// than a few of them.
fn searches(body: &Block, constants: &Constants, uses: &Graph, stalls: &Stalls) -> bool {
    // A count down to 0 or 1 may start anywhere.
    let is_few = |&bound: &Value| constants.get(bound).is_some_and(|it| (2..=16).contains(&it));
    body.params.iter().zip(&body.yields).any(|(&param, &next)| {
        let derived = uses.reach(vec![param]);
        let counts = |value: &Value| derived.contains(*value) && !stalls.is_watched(*value);
        let (mut users, mut can_end, mut is_short) = (0, false, false);
        body.walk(&mut |inst| match inst.op {
            Op::Compare(_) if inst.args.iter().any(counts) => {
                users += 1;
                if stalls.can_end_on(inst.result()) {
                    (can_end, is_short) = (true, is_short || inst.args.iter().any(is_few));
                }
            }
            Op::Load(access) | Op::Store(access) if !access.volatile && counts(&inst.args[0]) => {
                users += 1;
            }
            _ => {}
        });
        next != param && counts(&next) && can_end && (users > 1 || is_short)
    })
}

/// Whether a loop ends once it reads back what it has just stored, as one thread always does.
fn reads_back(body: &Block, stalls: &Stalls) -> bool {
    let (mut stored, mut pairs) = (FxHashMap::default(), FxHashSet::default());
    body.insts.iter().any(|inst| match (inst.op, &inst.args[..]) {
        (Op::Store(_), &[place, value]) => {
            stored.insert(place, value);
            false
        }
        (Op::Load(_), &[place]) => {
            pairs.extend(stored.get(&place).map(|&value| (inst.result(), value)));
            false
        }
        (Op::Compare(CompareOp::Eq | CompareOp::Ne), &[a, b]) => {
            (pairs.contains(&(a, b)) || pairs.contains(&(b, a))) && stalls.can_end_on(inst.result())
        }
        _ => false,
    })
}

/// The places that a loop's atomics move in one direction only. A semaphore's move both ways.
fn counters(body: &Block, constants: &Constants) -> FxHashSet<Value> {
    let mut directions = FxHashMap::default();
    body.walk(&mut |inst| {
        let Op::Atomic(op, _) = inst.op else { return };
        let amount = constants.get(inst.args[1]).filter(|_| op == AtomicOp::Add);
        let direction = amount.map_or(0, i64::signum);
        // Adding zero only looks.
        if amount != Some(0) && *directions.entry(inst.args[0]).or_insert(direction) != direction {
            directions.insert(inst.args[0], 0);
        }
    });
    directions
        .into_iter()
        .filter(|&(_, direction)| direction != 0)
        .map(|(place, _)| place)
        .collect()
}

/// Visits each value of a loop with each that it is computed from or chosen by.
fn for_each_source(body: &Block, visit: &mut impl FnMut(Value, Value)) {
    body.params.iter().zip(&body.yields).for_each(|(&param, &next)| visit(param, next));
    body.walk(&mut |inst| {
        for_each_merge(inst, &mut |from, to| visit(to, from));
        let exits = inst.blocks.iter().flat_map(breaks).map(|exit| &exit.args[0]);
        for &deciding in inst.args.iter().chain(exits) {
            inst.results.iter().for_each(|&result| visit(result, deciding));
        }
    });
}
