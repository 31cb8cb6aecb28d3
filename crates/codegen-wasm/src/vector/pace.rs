//! Keeps a step's vectors advancing side by side through long arithmetic.
//!
//! An engine places a computation where its result is first needed, so it would finish one
//! vector's whole chain before it started the next, and the processor would wait on each link.
//! Storing all the vectors now and then, to a place that nothing reads, pins them in step.

use cuda2wasm_ir::{BinaryOp, Inst, Op, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// Cycles of dependent arithmetic between pins.
const STRIDE: u32 = 16;

/// For each value, the cycles since the last pin or load on its longest chain.
#[derive(Default)]
pub struct Pace(FxHashMap<Value, u32>);

impl Pace {
    /// Notes an instruction with a varying result, and tells whether to pin that.
    pub fn is_due(&mut self, inst: &Inst) -> bool {
        let behind = inst.args.iter().filter_map(|arg| self.0.get(arg)).max().unwrap_or(&0);
        let cycles = if inst.op.is_pure() { behind + latency(inst.op) } else { 0 };
        let is_due = cycles >= STRIDE;
        self.0.insert(inst.result(), if is_due { 0 } else { cycles });
        is_due
    }
}

fn latency(op: Op) -> u32 {
    use BinaryOp::*;
    match op {
        Op::Binary(Fdiv | Sdiv | Udiv | Srem | Urem) | Op::Unary(UnaryOp::Sqrt) => 12,
        Op::MulAdd | Op::Fma | Op::Binary(Mul | SmulHigh | UmulHigh) => 4,
        Op::Binary(Fadd | Fsub | Fmul | FaddExact | FmulExact | Fmin | Fmax) => 3,
        Op::Convert(cuda2wasm_ir::Conversion::Bitcast) => 0,
        _ => 1,
    }
}
