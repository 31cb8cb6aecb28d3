//! Reuses the results of an earlier `If` that computes the same from the same values, as the rare
//! paths of `sinf(x)` and `cosf(x)` do.

use cranelift_entity::EntityRef;
use cuda2wasm_ir::{Block, Function, Inst, Op, Span, Type, Value, Values};
use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::{Scope, Scopes, is_pure_tree};
use crate::edit::{Renamer, Replacements, Types};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let (scopes, seen, results) = Default::default();
    let mut sharer = Sharer { types: &function.types, scopes, seen, results };
    sharer.block(&function.body);
    sharer.results.apply(function)
}

struct Sharer<'a> {
    types: &'a Types,
    scopes: Scopes,
    seen: FxHashMap<(Inst, Vec<Type>), (Values, Scope)>,
    results: Replacements,
}

impl Sharer<'_> {
    fn block(&mut self, block: &Block) {
        for inst in &block.insts {
            if inst.op == Op::If && is_pure_tree(inst) {
                self.share(inst);
                continue;
            }
            for inner in &inst.blocks {
                self.scopes.enter();
                self.block(inner);
                self.scopes.leave();
            }
        }
    }

    fn share(&mut self, inst: &Inst) {
        let own = (inst.results.clone(), self.scopes.current());
        let first = self.seen.entry(self.pattern(inst)).or_insert_with(|| own.clone());
        if *first != own && self.scopes.is_open(first.1) {
            self.results.insert_all(&inst.results, &first.0);
        } else {
            *first = own;
        }
    }

    /// A copy without spans whose own values are numbered in order, and the types of those.
    fn pattern(&self, inst: &Inst) -> (Inst, Vec<Type>) {
        let (mut copy, mut types) = (Inst { span: Span::default(), ..inst.clone() }, Vec::new());
        copy.blocks
            .iter_mut()
            .for_each(|arm| arm.walk_mut(&mut |inst| inst.span = Span::default()));
        Renamer::default().inst(&mut copy, &mut |old| {
            types.push(self.types[old]);
            Value::new(self.types.len() + types.len())
        });
        (copy, types)
    }
}
