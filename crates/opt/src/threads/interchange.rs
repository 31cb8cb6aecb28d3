//! Takes a block through a grid-stride or block-stride loop round by round, rather than thread by
//! thread, so that it walks memory in sequence.
//!
//! A copy of the loop runs for as long as no thread would leave. The loop itself then carries on
//! from there, for at most a round or so.

use cuda2wasm_ir::{
    Axis, BinaryOp, Builder, CompareOp, Conversion, Function, Inst, Op, Special, Value,
};

use super::converge::count_is;
use super::{Shapes, has_barrier};
use crate::analysis::{Expr, Exprs, breaks};
use crate::edit::Renamer;

/// A loop that strides by less than this belongs to a warp, which walks memory in sequence as it is.
const SHORTEST_STRIDE: i64 = 64;
/// A longer loop is not worth its copy.
const LONGEST_LOOP: usize = 2000;

pub(super) fn interchange_loops(kernel: &mut Function) {
    let has_rows =
        |inst: &Inst| matches!(inst.op, Op::Special(Special::ThreadIdx(Axis::Y | Axis::Z)));
    if kernel.body.contains(&has_rows) {
        return;
    }
    let finder =
        Finder { shapes: Shapes::across_block(kernel, |_| false), exprs: Exprs::new(kernel) };
    for mut inst in std::mem::take(&mut kernel.body.insts) {
        if finder.strides(&inst) {
            let (types, insts) = (&mut kernel.types, &mut kernel.body.insts);
            inst.args = run_together(&mut Builder { types, insts, span: inst.span }, &inst).into();
        }
        kernel.body.insts.push(inst);
    }
}

/// Emits the copy of `original`, and gives the values that it carried last.
fn run_together(b: &mut Builder, original: &Inst) -> Vec<Value> {
    let mut copy = original.clone();
    Renamer::default().inst(&mut copy, &mut |old| b.types.push(b.types[old]));
    let body = &mut copy.blocks[0];
    let mut inner = Builder { types: b.types, insts: &mut Vec::new(), span: b.span };
    for inst in body.insts.drain(..) {
        if inst.op == Op::BreakIf {
            let any_leaves = count_is(&mut inner, CompareOp::Ne, inst.args[0]);
            inner.effect(Op::BreakIf, &[&[any_leaves], &body.params[..]].concat());
        } else {
            inner.insts.push(inst);
        }
    }
    body.insts = std::mem::take(inner.insts);
    let carried: Vec<Value> =
        body.params.iter().map(|&param| b.types.push(b.types[param])).collect();
    b.insts.push(Inst { results: carried[..].into(), ..copy });
    carried
}

struct Finder {
    shapes: Shapes,
    exprs: Exprs,
}

impl Finder {
    /// Whether `inst` is `for (i = <thread's index>; i < <uniform>; i += <uniform>)`.
    fn strides(&self, inst: &Inst) -> bool {
        let (Op::Loop, [body]) = (inst.op, &inst.blocks[..]) else { return false };
        let Some(exit) = body.insts.iter().find(|inst| !inst.op.is_pure()) else { return false };
        if exit.op != Op::BreakIf || breaks(body).count() > 1 || body.size() > LONGEST_LOOP {
            return false;
        }
        let Expr::Compare(_, a, b) = self.exprs[exit.args[0]] else { return false };
        let (index, bound) = if self.shapes.is_uniform(a) { (b, a) } else { (a, b) };
        let Some(position) = body.params.iter().position(|&param| param == self.unextended(index))
        else {
            return false;
        };
        let stride = match self.exprs[body.yields[position]] {
            Expr::Binary(BinaryOp::Add, x, y) if x == body.params[position] => y,
            Expr::Binary(BinaryOp::Add, x, y) if y == body.params[position] => x,
            _ => return false,
        };
        self.shapes.is_uniform(bound)
            && self.shapes.is_uniform(stride)
            && self.exprs.constant(stride).is_none_or(|stride| stride.signed() >= SHORTEST_STRIDE)
            && self.follows_thread(inst.args[position], 8)
            && !has_barrier(inst)
            && !inst.contains(&|inner| inner.op.involves_warp() || inner.op == Op::Print)
    }

    fn unextended(&self, value: Value) -> Value {
        match self.exprs[value] {
            Expr::Convert(Conversion::Sext | Conversion::Zext, narrow, _) => narrow,
            _ => value,
        }
    }

    /// Whether `value` rises evenly with `threadIdx.x`.
    fn follows_thread(&self, value: Value, depth: u32) -> bool {
        let follows = |value| depth > 0 && self.follows_thread(value, depth - 1);
        match self.exprs[value] {
            Expr::Special(special) => special == Special::ThreadIdx(Axis::X),
            Expr::Convert(Conversion::Sext | Conversion::Zext | Conversion::Wrap, a, _) => {
                follows(a)
            }
            Expr::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::Shl, a, b) => {
                self.shapes.is_uniform(b) && follows(a) || self.shapes.is_uniform(a) && follows(b)
            }
            _ => false,
        }
    }
}
