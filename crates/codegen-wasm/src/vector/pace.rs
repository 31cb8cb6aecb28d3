//! Keeps a step's vectors advancing side by side through long arithmetic.
//!
//! An engine places a computation where its result is first needed. So it would make every load
//! before it used any, and finish one vector's whole chain before it started the next. Storing
//! all the vectors now and then, to a place that nothing reads, pins the work where it stands.

use cuda2wasm_ir::{BinaryOp, Conversion, Inst, Op, UnaryOp, Value, Values};
use rustc_hash::FxHashMap;

/// Cycles of dependent arithmetic between pins.
const LONGEST_CHAIN: u32 = 24;
/// Registers that may hold loaded values which are waiting for a pin.
const MOST_WAITING: u32 = 10;

/// What lies behind a value since the last pin.
#[derive(Clone, Copy, Default)]
struct Backlog {
    cycles: u32,
    registers: u32,
    /// Most lanes of what a shuffle leads to are often never used, and a pin would keep them.
    is_shuffled: bool,
}

#[derive(Default)]
pub struct Pace {
    backlogs: FxHashMap<Value, Backlog>,
    /// The arguments of each value that no pin has fixed yet.
    unpinned: FxHashMap<Value, Values>,
}

impl Pace {
    /// Notes values that a branch has passed on, which pins them too.
    pub fn note_pinned(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.settle(value));
    }

    /// Notes an instruction whose result takes `vectors` registers, and tells whether to pin that.
    pub fn is_due(&mut self, inst: &Inst, vectors: u32) -> bool {
        if !inst.op.is_pure() {
            let is_shuffled = matches!(inst.op, Op::Shuffle(_));
            self.backlogs.insert(
                inst.result(),
                Backlog { cycles: 0, registers: vectors.max(1), is_shuffled },
            );
            return false;
        }
        let mut backlog = Backlog::default();
        for arg in &inst.args {
            let Some(behind) = self.backlogs.get_mut(arg) else { continue };
            backlog.cycles = backlog.cycles.max(behind.cycles);
            backlog.is_shuffled |= behind.is_shuffled;
            // A load's register is counted for its first use only.
            backlog.registers += std::mem::take(&mut behind.registers);
        }
        backlog.cycles += latency(inst.op);
        let is_due = !backlog.is_shuffled
            && (vectors > 1 && backlog.cycles >= LONGEST_CHAIN
                || vectors > 0 && backlog.registers > MOST_WAITING);
        self.backlogs.insert(inst.result(), backlog);
        self.unpinned.insert(inst.result(), inst.args.clone());
        if is_due {
            self.settle(inst.result());
        }
        is_due
    }

    /// A pin fixes all that its value is computed from.
    fn settle(&mut self, value: Value) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            self.backlogs.remove(&value);
            pending.extend(self.unpinned.remove(&value).into_iter().flatten());
        }
    }
}

fn latency(op: Op) -> u32 {
    use BinaryOp::*;
    match op {
        Op::Binary(Fdiv | Sdiv | Udiv | Srem | Urem) | Op::Unary(UnaryOp::Sqrt) => 12,
        Op::MulAdd | Op::Fma | Op::Binary(Mul | SmulHigh | UmulHigh) => 4,
        Op::Binary(Fadd | Fsub | Fmul | FaddExact | FsubExact | FmulExact | Fmin | Fmax) => 3,
        Op::Convert(Conversion::Bitcast) => 0,
        _ => 1,
    }
}
