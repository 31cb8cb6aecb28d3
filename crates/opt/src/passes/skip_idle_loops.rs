//! Tests before a loop the part of its guard that no round changes, as the row's test is in a
//! convolution's loop along the row. Where that fails, the loop would only have counted.

use cuda2wasm_ir::{BinaryOp, Block, Builder, Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::Context;
use crate::analysis::Exprs;
use crate::edit::rewrite;
use crate::threads::is_barrier;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (exprs, mut changed) = (Exprs::new(function), false);
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| match Guarded::of(
        &inst, &exprs,
    ) {
        Some(guarded) => {
            guarded.emit(builder, inst);
            changed = true;
        }
        None => builder.insts.push(inst),
    });
    changed
}

/// A loop that does nothing in the rounds in which one `If` fails.
struct Guarded {
    /// The place of the `If` in the body.
    position: usize,
    /// The terms of its condition.
    fixed: Vec<Value>,
    changing: Vec<Value>,
    /// The loop's results if it always fails.
    untouched: Vec<Value>,
}

impl Guarded {
    fn of(inst: &Inst, exprs: &Exprs) -> Option<Self> {
        let (Op::Loop, [body]) = (inst.op, &inst.blocks[..]) else { return None };
        let mut effects = body.insts.iter().enumerate().filter(|(_, inst)| !inst.op.is_pure());
        let ((_, exit), (position, guard)) = (effects.next()?, effects.next()?);
        ((exit.op, guard.op) == (Op::BreakIf, Op::If)
            && effects.next().is_none()
            && guard.blocks[1].insts.is_empty()
            && !guard.contains(&|inner| is_barrier(inner) || inner.op.involves_warp()))
        .then_some(())?;

        let start_if_kept = |&value: &Value| {
            let param = body.params.iter().position(|&param| param == value)?;
            let result = guard.results.iter().position(|&result| result == body.yields[param])?;
            (guard.blocks[1].yields[result] == value).then_some(inst.args[param])
        };
        let untouched = exit.args[1..].iter().map(start_if_kept).collect::<Option<_>>()?;
        let results = body.insts.iter().flat_map(|inst| &inst.results);
        let own: FxHashSet<&Value> = body.params.iter().chain(results).collect();
        let (changing, fixed): (Vec<_>, Vec<_>) =
            exprs.conjuncts(guard.args[0]).into_iter().partition(|term| own.contains(term));
        (!fixed.is_empty()).then_some(Self { position, fixed, changing, untouched })
    }

    fn emit(self, builder: &mut Builder, mut repeat: Inst) {
        let mut before_guard = Vec::new();
        let mut inside =
            Builder { types: builder.types, insts: &mut before_guard, span: repeat.span };
        let body = &mut repeat.blocks[0];
        body.insts[self.position].args[0] = all(&mut inside, self.changing);
        body.insts.splice(self.position..self.position, before_guard);

        let results = std::mem::take(&mut repeat.results);
        repeat.results =
            results.iter().map(|&old| builder.types.push(builder.types[old])).collect();
        let busy =
            Block { yields: repeat.results.to_vec(), insts: vec![repeat], params: Vec::new() };
        let idle = Block { yields: self.untouched, ..Block::default() };
        let runs = all(builder, self.fixed);
        let branch = Inst::new(Op::If, &[runs], &results, builder.span);
        builder.insts.push(Inst { blocks: vec![busy, idle], ..branch });
    }
}

fn all(builder: &mut Builder, terms: Vec<Value>) -> Value {
    let always = builder.constant(true);
    terms.into_iter().fold(always, |a, b| builder.binary(BinaryOp::And, a, b))
}
