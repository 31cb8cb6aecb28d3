//! Removes control flow that costs more than it saves.
//!
//! Cheap arms run unconditionally and a `Select` picks the result, an `If` inside another joins
//! it, and a loop that never repeats becomes `If`s. Dear arms stay, as they are often rare.

use cuda2wasm_ir::{BinaryOp, Block, Builder, Function, Inst, Op, UnaryOp};

use super::Context;
use crate::analysis::{Exprs, breaks};
use crate::edit::{Replacements, rewrite};

/// The most instructions to run needlessly.
const MAX_SPECULATED: usize = 10;
/// The most exits that a loop may have and become nested `If`s.
const MAX_EXITS: usize = 16;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let exprs = Exprs::new(function);
    let (mut results, mut changed) = (Replacements::default(), false);
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        match (inst.op, &inst.blocks[..]) {
            (Op::If, [then, otherwise]) if is_cheap(then.insts.iter().chain(&otherwise.insts)) => {
                select_results(builder, inst);
            }
            (Op::If, [then, _]) if then.insts.is_empty() => {
                inst.args[0] = builder.unary(UnaryOp::Not, inst.args[0]);
                inst.blocks.swap(0, 1);
                builder.insts.push(inst);
            }
            (Op::If, _) if can_join_inner(&inst) => join_inner(builder, inst),
            (Op::Loop, [body]) if runs_once(body, &exprs) => {
                let body = inst.blocks.remove(0);
                results.insert_all(&body.params, &inst.args);
                let block = exits_to_branches(builder, body.insts);
                results.insert_all(&inst.results, &block.yields);
                builder.insts.extend(block.insts);
            }
            _ => return builder.insts.push(inst),
        }
        changed = true;
    });
    results.apply(function);
    changed
}

fn is_cheap<'a>(insts: impl Iterator<Item = &'a Inst>) -> bool {
    use BinaryOp::*;
    let is_dear = |op| match op {
        Op::Binary(op) => matches!(op, Sdiv | Udiv | Srem | Urem | SmulHigh | UmulHigh | Fdiv),
        _ => matches!(op, Op::Unary(UnaryOp::Sqrt) | Op::Fma) || !op.is_pure(),
    };
    let mut costly = insts.filter(|inst| !inst.op.is_pure() || !inst.args.is_empty());
    costly.by_ref().take(MAX_SPECULATED).all(|inst| !is_dear(inst.op)) && costly.next().is_none()
}

fn select_results(builder: &mut Builder, mut inst: Inst) {
    inst.blocks.iter_mut().for_each(|arm| builder.insts.append(&mut arm.insts));
    for (index, &result) in inst.results.iter().enumerate() {
        let args = [inst.args[0], inst.blocks[0].yields[index], inst.blocks[1].yields[index]];
        builder.insts.push(Inst::new(Op::Select, &args, &[result], inst.span));
    }
}

/// Whether it is `if a { cheap; if b { .. } }`, with the same results if either test fails.
fn can_join_inner(outer: &Inst) -> bool {
    let (then, otherwise) = (&outer.blocks[0], &outer.blocks[1]);
    then.insts.split_last().is_some_and(|(inner, before)| {
        inner.op == Op::If
            && otherwise.insts.is_empty()
            && inner.blocks[1] == *otherwise
            && inner.results[..] == then.yields
            && is_cheap(before.iter())
    })
}

fn join_inner(builder: &mut Builder, mut outer: Inst) {
    let mut inner = outer.blocks[0].insts.pop().expect("an inner `If`");
    builder.insts.append(&mut outer.blocks[0].insts);
    inner.args[0] = builder.binary(BinaryOp::And, outer.args[0], inner.args[0]);
    builder.insts.push(Inst { results: outer.results, ..inner });
}

fn runs_once(body: &Block, exprs: &Exprs) -> bool {
    let always_leaves =
        |last: &Inst| last.op == Op::BreakIf && exprs.constant(last.args[0]) == Some(true.into());
    body.insts.last().is_some_and(always_leaves) && breaks(body).count() <= MAX_EXITS
}

/// The block that yields what the first exit to be taken gives. The last always is.
fn exits_to_branches(builder: &mut Builder, mut insts: Vec<Inst>) -> Block {
    let position = insts.iter().position(|inst| inst.op == Op::BreakIf).expect("a last exit");
    let rest = insts.split_off(position + 1);
    let exit = insts.remove(position);
    let mut yields = exit.args[1..].to_vec();
    if !rest.is_empty() {
        let (leave, stay) =
            (Block { yields, ..Block::default() }, exits_to_branches(builder, rest));
        let mut builder = Builder { types: builder.types, insts: &mut insts, span: exit.span };
        yields = builder.branch(exit.args[0], leave, stay).to_vec();
    }
    Block { params: Vec::new(), insts, yields }
}
