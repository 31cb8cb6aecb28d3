//! Finds the floats that are never NaN, such as a running maximum that starts from a constant.
//! `fmaxf` of one takes fewer instructions.

use cuda2wasm_ir::{BinaryOp, Block, Conversion, Function, Op, Value};
use cuda2wasm_opt::breaks;
use rustc_hash::FxHashSet;

pub fn never_nan(function: &Function) -> FxHashSet<Value> {
    let (mut numbers, mut refuted) = (FxHashSet::default(), FxHashSet::default());
    // What a loop carries is taken to be a number until a round shows otherwise.
    loop {
        let before = refuted.len();
        numbers.clear();
        follow(&function.body, &mut numbers, &mut refuted);
        if refuted.len() == before {
            return numbers;
        }
    }
}

fn follow(block: &Block, numbers: &mut FxHashSet<Value>, refuted: &mut FxHashSet<Value>) {
    for inst in &block.insts {
        if let (Op::Loop, [body]) = (inst.op, &inst.blocks[..]) {
            for (&param, first) in body.params.iter().zip(&inst.args) {
                if numbers.contains(first) && !refuted.contains(&param) {
                    numbers.insert(param);
                }
            }
        }
        for inner in &inst.blocks {
            follow(inner, numbers, refuted);
            for (&param, next) in inner.params.iter().zip(&inner.yields) {
                if numbers.contains(&param) && !numbers.contains(next) {
                    refuted.insert(param);
                }
            }
        }
        for (index, &result) in inst.results.iter().enumerate() {
            let is_number = |value: &Value| numbers.contains(value);
            let holds = match inst.op {
                Op::Const(value) => value.ty().is_float() && !value.float().is_nan(),
                Op::Convert(op) => matches!(op, Conversion::SintToFloat | Conversion::UintToFloat),
                Op::Binary(BinaryOp::Fmin | BinaryOp::Fmax) => inst.args.iter().any(is_number),
                Op::Select => inst.args[1..].iter().all(is_number),
                Op::If => inst.blocks.iter().all(|arm| is_number(&arm.yields[index])),
                Op::Loop => breaks(&inst.blocks[0]).all(|exit| is_number(&exit.args[index + 1])),
                _ => false,
            };
            numbers.extend(holds.then_some(result));
        }
    }
}
