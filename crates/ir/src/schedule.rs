//! How a block's threads take turns when they run one at a time.
//!
//! A thread runs until it returns or waits. It waits at a barrier, at a warp operation with a
//! mask, or for its *turn*, at the places that [`Turns`] gives. Turns imitate a GPU's lockstep.
//! A block runs in rounds, and a round advances each warp in ascending order, by the first of
//! these rules that applies, until none does:
//!
//! 1. The lanes that are ready run, in ascending order.
//! 2. Lanes that wait with the same mask go on, if the mask names no other lane that is alive.
//! 3. Of the lanes that wait for their turn, those at the earliest place go on: first the deepest
//!    in calls, then the first by function and in program order.
//!    At the end of a loop's body they rest until the
//!    next round instead, unless other lanes wait for their turn, since those must not overtake
//!    them. A loop may be waiting for those very lanes, so after [`PATIENCE`] such passes in one
//!    round they rest anyway. From then until the next barrier, the limit is [`SHORT_PATIENCE`].
//!
//! When a round leaves no lane resting, the barrier opens if every thread that is alive waits at
//! one. Otherwise the block is deadlocked.
//!
//! In a cooperative launch, a block gives way to the others at a grid barrier, and after
//! [`ROUNDS_AT_A_TIME`] rounds that left lanes resting.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{FuncId, Function, Inst, Module, Op, Value};

/// How many passes a warp's loops may make while other lanes wait behind them.
pub const PATIENCE: u32 = 1024;
/// The same, once the block has shown that it spins.
pub const SHORT_PATIENCE: u32 = 8;

/// How long a block of a cooperative launch may spin before the next one runs.
pub const ROUNDS_AT_A_TIME: u32 = 64;

/// The functions that hold a certain kind of instruction, themselves or through calls.
#[derive(Clone, Debug)]
pub struct Holders {
    functions: EntitySet<FuncId>,
}

impl Holders {
    /// The functions for which `holds` is true, and all that call them.
    pub fn new(module: &Module, holds: impl Fn(&Function) -> bool) -> Self {
        let mut callers = SecondaryMap::<FuncId, Vec<FuncId>>::new();
        for (id, function) in &module.functions {
            function.body.walk(&mut |inst| {
                if let Op::Call(callee) = inst.op {
                    callers[callee].push(id);
                }
            });
        }
        let mut functions = EntitySet::new();
        let mut work: Vec<FuncId> =
            module.functions.keys().filter(|&id| holds(&module.functions[id])).collect();
        while let Some(id) = work.pop() {
            if functions.insert(id) {
                work.append(&mut callers[id]);
            }
        }
        Self { functions }
    }

    /// Whether a function is one of them.
    pub fn contains(&self, function: FuncId) -> bool {
        self.functions.contains(function)
    }

    /// Whether `op` is a call of one of them.
    pub fn called_by(&self, op: Op) -> bool {
        matches!(op, Op::Call(callee) if self.contains(callee))
    }
}

/// Where the threads of a module wait.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The functions that see what other threads write, with no barrier between.
    polling: Holders,
    /// The functions in which a thread waits for its turn.
    taking_turns: Holders,
    /// The functions in which a thread waits for any reason.
    pub waiting: Holders,
}

impl Schedule {
    /// Analyses a module whose calls are all [direct](crate::dispatch).
    pub fn new(module: &Module) -> Self {
        let polling = Holders::new(module, |function| {
            let used = used_values(function);
            function.body.contains(&|inst| polls(inst, &used))
        });
        let takes_turns = |function: &Function| {
            let used = used_values(function);
            function
                .body
                .contains(&|inst| needs_lockstep(inst.op) || ends_in_turn(inst, &used, &polling))
        };
        let taking_turns = Holders::new(module, takes_turns);
        let waiting = Holders::new(module, |function| {
            takes_turns(function) || function.body.contains(&|inst| names_partners(inst.op))
        });
        Self { polling, taking_turns, waiting }
    }

    /// The places in a function at which a thread waits for its turn.
    pub fn turns(&self, function: &Function) -> Turns<'_> {
        Turns { schedule: self, used: used_values(function) }
    }
}

/// The places in one function at which a thread waits for its turn.
pub struct Turns<'a> {
    schedule: &'a Schedule,
    used: EntitySet<Value>,
}

impl Turns<'_> {
    /// Whether there is one before `inst`. [`Op::ActiveMask`] is a turn itself, and gives the
    /// lanes that take it together.
    pub fn before(&self, inst: &Inst) -> bool {
        self.after(inst) || self.schedule.taking_turns.called_by(inst.op)
    }

    /// Whether there is one after `inst`.
    pub fn after(&self, inst: &Inst) -> bool {
        needs_lockstep(inst.op) && inst.op != Op::ActiveMask
    }

    /// Whether `inst` is a loop with one at the end of its body.
    pub fn at_end_of(&self, inst: &Inst) -> bool {
        ends_in_turn(inst, &self.used, &self.schedule.polling)
    }
}

/// Whether `op` waits for the threads of the block, or the lanes of a mask.
pub fn names_partners(op: Op) -> bool {
    matches!(op, Op::Barrier(_) | Op::WarpSync | Op::Shuffle(_) | Op::Ballot)
}

fn needs_lockstep(op: Op) -> bool {
    op.involves_warp() && !names_partners(op)
}

/// Whether a loop around `inst` has to keep its lanes in step, or may be waiting for a thread.
fn polls(inst: &Inst, used: &EntitySet<Value>) -> bool {
    match inst.op {
        Op::Atomic(..) => used.contains(inst.result()),
        op => op == Op::Fence || needs_lockstep(op),
    }
}

fn ends_in_turn(inst: &Inst, used: &EntitySet<Value>, polling: &Holders) -> bool {
    inst.op == Op::Loop && inst.contains(&|inner| polls(inner, used) || polling.called_by(inner.op))
}

fn used_values(function: &Function) -> EntitySet<Value> {
    let mut used = EntitySet::new();
    function.body.for_each_use(&mut |value| {
        used.insert(value);
    });
    used
}
