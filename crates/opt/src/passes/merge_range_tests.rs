//! Turns `0 <= x && x < n` into one unsigned comparison, wherever the two stand in a conjunction.

use cuda2wasm_ir::{BinaryOp, Builder, CompareOp, Function, Op, Type, Value};

use super::Context;
use crate::analysis::{Expr, Exprs};
use crate::edit::{Replacements, rewrite};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (mut exprs, mut replacements) = (Exprs::new(function), Replacements::default());
    rewrite(&mut function.body, &mut function.types, &mut |builder, mut inst| {
        inst.args.iter_mut().for_each(|arg| *arg = replacements.resolve(*arg));
        let start = builder.insts.len();
        if inst.op == Op::Binary(BinaryOp::And) && builder.types[inst.result()] == Type::Bool {
            let terms = inst.args.iter().flat_map(|&arg| exprs.conjuncts(arg)).collect();
            if let Some(merged) = merge(builder, &exprs, terms) {
                replacements.insert(inst.result(), merged);
            }
        }
        builder.insts.push(inst);
        builder.insts[start..].iter().for_each(|new| exprs.note(new, builder.types));
    });
    replacements.apply(function)
}

/// The conjunction of `terms`, if it has a pair to merge.
fn merge(builder: &mut Builder, exprs: &Exprs, mut terms: Vec<Value>) -> Option<Value> {
    let lower_bound = |term: Value| match exprs[term] {
        Expr::Compare(op @ (CompareOp::Sle | CompareOp::Slt), bound, index)
            if builder.types[index] == Type::I32 =>
        {
            let bound = exprs.constant(bound)?.signed() as i32;
            Some((index, bound.checked_add((op == CompareOp::Slt).into())?))
        }
        _ => None,
    };
    let (lower, upper, index, least, end) = terms.iter().find_map(|&lower| {
        let (index, least) = lower_bound(lower)?;
        terms.iter().find_map(|&upper| match exprs[upper] {
            Expr::Compare(CompareOp::Slt, same, end) if same == index && upper != lower => {
                Some((lower, upper, index, least, end))
            }
            _ => None,
        })
    })?;
    let least = builder.constant(least);
    let end = builder.binary(BinaryOp::Smax, end, least);
    let [offset, length] = [index, end].map(|value| builder.binary(BinaryOp::Sub, value, least));
    terms.retain(|term| ![lower, upper].contains(term));
    terms.push(builder.compare(CompareOp::Ult, offset, length));
    terms.into_iter().reduce(|a, b| builder.binary(BinaryOp::And, a, b))
}
