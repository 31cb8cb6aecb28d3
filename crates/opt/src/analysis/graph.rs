//! Edges between values, along which facts spread.

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{Inst, Op, Value};

use super::breaks;

/// Visits `(from, to)` for each value that an `If` or a `Loop` passes on as a result or parameter.
pub fn for_each_merge(inst: &Inst, visit: &mut impl FnMut(Value, Value)) {
    let mut pairs = |from: &[Value], to: &[Value]| {
        from.iter().zip(to).for_each(|(&from, &to)| visit(from, to));
    };
    for block in &inst.blocks {
        if inst.op == Op::If {
            pairs(&block.yields, &inst.results);
        } else {
            pairs(&inst.args, &block.params);
            pairs(&block.yields, &block.params);
            breaks(block).for_each(|exit| pairs(&exit.args[1..], &inst.results));
        }
    }
}

/// A directed graph, with each value's edges in a linked list.
#[derive(Default)]
pub struct Graph {
    last_edge: SecondaryMap<Value, Option<u32>>,
    /// Each edge's target, and the previous edge from the same value.
    edges: Vec<(Value, Option<u32>)>,
}

impl Graph {
    /// Adds an edge.
    pub fn add(&mut self, from: Value, to: Value) {
        let previous = self.last_edge[from].replace(self.edges.len() as u32);
        self.edges.push((to, previous));
    }

    /// Where the edges from a value lead.
    pub fn successors(&self, from: Value) -> impl Iterator<Item = Value> {
        let edge = |index: Option<u32>| index.map(|index| self.edges[index as usize]);
        std::iter::successors(edge(self.last_edge[from]), move |&(_, previous)| edge(previous))
            .map(|(to, _)| to)
    }

    /// The roots, and every value that a path leads to from one.
    pub fn reach(&self, mut roots: Vec<Value>) -> EntitySet<Value> {
        let mut reached = EntitySet::new();
        while let Some(value) = roots.pop() {
            if reached.insert(value) {
                roots.extend(self.successors(value));
            }
        }
        reached
    }
}
