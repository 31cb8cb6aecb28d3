//! With contraction off, makes each `MulAdd` round twice, before anything folds it.

use cuda2wasm_ir::{BinaryOp, Function, Inst, Op};

use super::Context;
use crate::edit::rewrite;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let found = !context.contract && function.body.contains(&|inst| inst.op == Op::MulAdd);
    if found {
        rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
            if let (Op::MulAdd, &[a, b, c]) = (inst.op, &inst.args[..]) {
                let args = [builder.binary(BinaryOp::FmulExact, a, b), c];
                inst = Inst::new(Op::Binary(BinaryOp::FaddExact), &args, &inst.results, inst.span);
            }
            builder.insts.push(inst);
        });
    }
    found
}
