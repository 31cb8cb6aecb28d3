//! Makes the conditions around barriers provably uniform.
//!
//! They already are the same in every thread. But a WGSL compiler distrusts whatever comes from
//! memory that can be written, so such a condition is put to a vote, whose result it trusts.

use cuda2wasm_ir::{Builder, CompareOp, Function, Inst, Op};
use cuda2wasm_opt::threads::{Shapes, count_is, has_barrier};

pub fn run(function: &mut Function) {
    if !function.body.insts.iter().any(|inst| !inst.blocks.is_empty() && has_barrier(inst)) {
        return;
    }
    let shapes = Shapes::across_block(function, |_| false);
    let insts = std::mem::take(&mut function.body.insts);
    let b = &mut Builder {
        types: &mut function.types,
        insts: &mut function.body.insts,
        span: function.span,
    };
    prove(b, insts, &shapes);
}

/// `insts` are those of a block that all threads run together.
fn prove(b: &mut Builder, insts: Vec<Inst>, shapes: &Shapes) {
    for mut inst in insts {
        b.span = inst.span;
        let waits = has_barrier(&inst);
        if (inst.op == Op::BreakIf || inst.op == Op::If && waits)
            && !shapes.is_uniform(inst.args[0])
        {
            inst.args[0] = count_is(b, CompareOp::Ne, inst.args[0]);
        }
        for block in inst.blocks.iter_mut().filter(|_| waits) {
            let inner = std::mem::take(&mut block.insts);
            prove(
                &mut Builder { types: b.types, insts: &mut block.insts, span: b.span },
                inner,
                shapes,
            );
        }
        b.insts.push(inst);
    }
}
