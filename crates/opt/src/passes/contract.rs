//! Fuses a product into the sums that use it, where that leaves no other use of it.

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{BinaryOp, Function, Inst, Op, UnaryOp, Value};

use super::Context;
use crate::analysis::{Expr, Exprs, LoopDepths};
use crate::edit::rewrite;

pub fn run(function: &mut Function, context: &Context) -> bool {
    if !context.contract {
        return false;
    }
    let (exprs, depths) = (Exprs::new(function), LoopDepths::new(function));
    let is_sum = |inst: &Inst| matches!(inst.op, Op::Binary(BinaryOp::Fadd | BinaryOp::Fsub));
    let mut other_uses = SecondaryMap::<Value, u32>::new();
    function.body.for_each_use(&mut |value| other_uses[value] += 1);
    function.body.walk(&mut |inst| {
        // A product that is made once for a whole loop costs nothing there.
        if is_sum(inst) && inst.args[0] != inst.args[1] {
            let nearby = inst.args.iter().filter(|&&arg| depths[arg] == depths[inst.result()]);
            nearby.for_each(|&arg| other_uses[arg] -= 1);
        }
    });
    let factors = |value: Value| match exprs[value] {
        Expr::Binary(BinaryOp::Fmul, a, b) if other_uses[value] == 0 => Some((a, b)),
        _ => None,
    };
    let mut changed = false;
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        if is_sum(&inst)
            && let Some((side, (a, mut b))) = (0..2).find_map(|i| Some((i, factors(inst.args[i])?)))
        {
            let mut c = inst.args[1 - side];
            if inst.op == Op::Binary(BinaryOp::Fsub) {
                // A constant factor is on the right, where its negation folds.
                let subtracted = if side == 0 { &mut c } else { &mut b };
                *subtracted = builder.unary(UnaryOp::Fneg, *subtracted);
            }
            inst = Inst::new(Op::MulAdd, &[a, b, c], &inst.results, inst.span);
            changed = true;
        }
        builder.insts.push(inst);
    });
    changed
}
