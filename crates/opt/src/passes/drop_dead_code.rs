//! Drops whatever no effect depends on: instructions, results of branches, and values that a loop
//! only carries around.

use cranelift_entity::{EntityRef, EntitySet};
use cuda2wasm_ir::{BinaryOp, Block, CompareOp, Function, Inst, Op, Value};

use super::Context;
use crate::analysis::{Expr, Exprs, Graph, breaks, for_each_merge, only_reads};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let first_construct = function.types.len();
    let mut needs = Needs {
        exprs: Exprs::new(function),
        graph: Graph::default(),
        roots: function.body.yields.clone(),
        next_construct: first_construct + 1,
    };
    needs.block(&function.body, Value::new(first_construct));
    let live = needs.graph.reach(needs.roots);
    let mut sweeper = Sweeper { live, next_construct: first_construct + 1, changed: false };
    sweeper.block(&mut function.body, &[]);
    sweeper.changed
}

fn has_effect(op: Op) -> bool {
    !only_reads(op) && op != Op::ActiveMask
}

/// What each value needs. An `If` or `Loop` is a node too, numbered in order after the values.
struct Needs {
    exprs: Exprs,
    graph: Graph,
    roots: Vec<Value>,
    next_construct: usize,
}

impl Needs {
    fn block(&mut self, block: &Block, owner: Value) {
        for inst in &block.insts {
            match inst.op {
                Op::If | Op::Loop => self.construct(inst, owner),
                Op::BreakIf => self.graph.add(owner, inst.args[0]),
                op if has_effect(op) => self.roots.extend(inst.args.iter().chain([&owner])),
                _ => inst.args.iter().for_each(|&arg| self.graph.add(inst.result(), arg)),
            }
        }
    }

    fn construct(&mut self, inst: &Inst, owner: Value) {
        let node = Value::new(self.next_construct);
        self.next_construct += 1;
        self.graph.add(node, owner);
        inst.results.iter().for_each(|&result| self.graph.add(result, node));
        for_each_merge(inst, &mut |from, to| self.graph.add(to, from));
        if inst.op == Op::If {
            self.graph.add(node, inst.args[0]);
        } else if !self.counts_to_a_bound(&inst.blocks[0]) {
            // A kernel that hangs should time out, and not seem to succeed.
            self.roots.push(node);
        }
        inst.blocks.iter().for_each(|block| self.block(block, node));
    }

    fn counts_to_a_bound(&self, body: &Block) -> bool {
        let steps = body.params.iter().zip(&body.yields).filter(|&(&param, &next)| {
            matches!(self.exprs.with_constant(next), Some((BinaryOp::Add, from, _)) if from == param)
        });
        let counters: Vec<Value> = steps.map(|(&param, _)| param).collect();
        breaks(body).any(|exit| match self.exprs[exit.args[0]] {
            Expr::Compare(CompareOp::Eq | CompareOp::Ne, ..) => false,
            Expr::Compare(_, a, b) => counters.contains(&a) || counters.contains(&b),
            _ => false,
        })
    }
}

struct Sweeper {
    live: EntitySet<Value>,
    next_construct: usize,
    changed: bool,
}

/// A filter that keeps the items at the positions that `keep` marks.
fn by_position<T>(keep: &[bool]) -> impl FnMut(&T) -> bool {
    let mut keep = keep.iter();
    move |_| *keep.next().expect("a mark for each item")
}

impl Sweeper {
    /// `exit_args` marks the arguments that a `BreakIf` in this block keeps.
    fn block(&mut self, block: &mut Block, exit_args: &[bool]) {
        let before = block.insts.len();
        block.insts.retain_mut(|inst| match inst.op {
            Op::If | Op::Loop => self.construct(inst),
            Op::BreakIf => {
                let mut keep = by_position(exit_args);
                inst.args.retain(|arg| keep(arg));
                true
            }
            op => has_effect(op) || self.live.contains(inst.result()),
        });
        self.changed |= block.insts.len() < before;
    }

    fn marks(&mut self, values: &[Value]) -> Vec<bool> {
        let marks: Vec<bool> = values.iter().map(|&value| self.live.contains(value)).collect();
        self.changed |= marks.contains(&false);
        marks
    }

    fn construct(&mut self, inst: &mut Inst) -> bool {
        let is_live = self.live.contains(Value::new(self.next_construct));
        self.next_construct += 1;
        let results = self.marks(&inst.results);
        inst.results.retain(|result| self.live.contains(*result));
        for block in &mut inst.blocks {
            if inst.op == Op::If {
                block.yields.retain(by_position(&results));
                self.block(block, &[]);
            } else {
                let params = self.marks(&block.params);
                let mut keep = by_position(&params);
                inst.args.retain(|arg| keep(arg));
                block.params.retain(by_position(&params));
                block.yields.retain(by_position(&params));
                self.block(block, &[&[true], &results[..]].concat());
            }
        }
        is_live
    }
}
