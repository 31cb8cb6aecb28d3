//! In a loop with barriers, turns an index or pointer that each thread advances by the same
//! amount into its starting value plus one counter. Later phases can then recompute it, and still
//! know its shape, rather than keep a copy for each thread.

use cranelift_entity::PrimaryMap;
use cuda2wasm_ir::{BinaryOp, Block, Builder, Const, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::{Shapes, has_barrier};
use crate::analysis::breaks;

pub(super) fn split_inductions(kernel: &mut Function) {
    let shapes = Shapes::across_block(kernel, |_| false);
    split_in(&mut kernel.body, &mut kernel.types, &shapes);
}

fn split_in(block: &mut Block, types: &mut PrimaryMap<Value, Type>, shapes: &Shapes) {
    for mut inst in std::mem::take(&mut block.insts) {
        let mut after = Vec::new();
        if has_barrier(&inst) {
            inst.blocks.iter_mut().for_each(|inner| split_in(inner, types, shapes));
            if inst.op == Op::Loop {
                let mut before = Builder { types, insts: &mut block.insts, span: inst.span };
                after = split_loop(&mut before, &mut inst, shapes);
            }
        }
        block.insts.push(inst);
        block.insts.append(&mut after);
    }
}

/// Gives the instructions that recompute the loop's results after it.
fn split_loop(before: &mut Builder, inst: &mut Inst, shapes: &Shapes) -> Vec<Inst> {
    let body = &mut inst.blocks[0];
    let steps: FxHashMap<Value, (Value, BinaryOp, Value)> = body
        .insts
        .iter()
        .filter_map(|inst| Some((*inst.results.first()?, step(inst, shapes)?)))
        .collect();
    let (mut recomputed, mut after) = (Vec::new(), Vec::new());
    for index in 0..body.params.len() {
        let (param, mut value, mut amounts) = (body.params[index], body.yields[index], Vec::new());
        while let Some(&(previous, op, amount)) = steps.get(&value) {
            amounts.push((op, amount));
            value = previous;
        }
        let Some(&(_, first)) = amounts.first() else { continue };
        let ty = before.types[first];
        let one_type = amounts.iter().all(|&(_, amount)| before.types[amount] == ty);
        if value != param || shapes.is_uniform(param) || !one_type {
            continue;
        }
        let counter = before.types.push(ty);
        let start = std::mem::replace(&mut inst.args[index], before.constant(Const::new(ty, 0)));
        let op =
            if before.types[param] == Type::Ptr { Op::PtrAdd } else { Op::Binary(BinaryOp::Add) };
        recomputed.push(Inst::new(op, &[start, counter], &[param], inst.span));
        for (position, result) in (1..).zip(&mut inst.results) {
            if breaks(body).all(|exit| exit.args[position] == param) {
                let exits = body.insts.iter_mut().filter(|inst| inst.op == Op::BreakIf);
                exits.for_each(|exit| exit.args[position] = counter);
                let total = before.types.push(ty);
                after.push(Inst::new(
                    op,
                    &[start, total],
                    &[std::mem::replace(result, total)],
                    inst.span,
                ));
            }
        }
        let mut end = Builder { types: before.types, insts: &mut body.insts, span: inst.span };
        body.params[index] = counter;
        body.yields[index] =
            amounts.into_iter().fold(counter, |sum, (op, amount)| end.binary(op, sum, amount));
    }
    body.insts.splice(0..0, recomputed);
    after
}

/// The value that `inst` moves by a uniform amount, the direction, and the amount.
fn step(inst: &Inst, shapes: &Shapes) -> Option<(Value, BinaryOp, Value)> {
    match (inst.op, &inst.args[..]) {
        (Op::PtrAdd, &[a, b]) if shapes.is_uniform(b) => Some((a, BinaryOp::Add, b)),
        (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b]) if shapes.is_uniform(b) => {
            Some((a, op, b))
        }
        (Op::Binary(op @ BinaryOp::Add), &[a, b]) if shapes.is_uniform(a) => Some((b, op, a)),
        _ => None,
    }
}
