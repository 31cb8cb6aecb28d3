//! Gives a loop's exit on `a || b` a `BreakIf` for each, if all threads agree on just one of them.
//! That one is then a scalar branch, and no part of a mask.

use cuda2wasm_ir::{BinaryOp, Function, Op, Order, UnaryOp};

use super::Context;
use crate::analysis::{Expr, Exprs};
use crate::edit::rewrite;
use crate::threads::Shapes;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let exprs = Exprs::new(function);
    // The two sides, and whether the loop is left where they fail.
    let sides = |condition| match exprs[condition] {
        Expr::Binary(BinaryOp::Or, a, b) => Some(([a, b], false)),
        Expr::Unary(UnaryOp::Not, stay) if let Expr::Binary(BinaryOp::And, a, b) = exprs[stay] => {
            Some(([a, b], true))
        }
        _ => None,
    };
    if !function.body.contains(&|inst| inst.op == Op::BreakIf && sides(inst.args[0]).is_some()) {
        return false;
    }
    let (shapes, mut changed) = (Shapes::across_block(function, |_| false), false);
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| {
        if inst.op == Op::BreakIf
            && let Some((mut sides, inverted)) = sides(inst.args[0])
            && shapes.is_uniform(sides[0]) != shapes.is_uniform(sides[1])
        {
            sides.order_by_key(|&side| !shapes.is_uniform(side));
            for side in sides {
                let mut exit = inst.clone();
                exit.args[0] = if inverted { builder.unary(UnaryOp::Not, side) } else { side };
                builder.insts.push(exit);
            }
            changed = true;
        } else {
            builder.insts.push(inst);
        }
    });
    changed
}
