//! Replaces backward jumps by loops, so that every jump goes forward.
//!
//! A cycle runs from a label to the last statement that jumps back into it. If its top is the only
//! way in, it becomes a plain loop. Otherwise a slot tells the loop's top at which label to go on.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Span, Type};
use rustc_hash::FxHashMap;

use super::spill::Variable;
use super::switches::Tree;
use super::{Flow, Label, Supply, walk};

/// How deep the cycles of one list nest as plain loops before they share one.
const MAX_DEPTH: usize = 8;

/// Closes the cycles of a function's `body`, in which no jump enters a statement.
pub fn close(body: &mut Vec<Flow>, supply: &mut Supply) {
    Closer { targets: SecondaryMap::new(), position: 0, supply }.list(body);
}

/// What is known of the jumps to a label. Positions count statements in program order.
#[derive(Clone, Copy, Default)]
struct Target {
    passed: bool,
    first_jump: Option<usize>,
    back: Option<BackEdge>,
}

#[derive(Clone, Copy)]
struct BackEdge {
    /// Where the backward jumps go instead: a label at the loop's end.
    latch: Label,
    last_jump: usize,
    span: Span,
}

/// Statements, each with its position.
type Numbered = VecDeque<(usize, Flow)>;

struct Closer<'a, 'b> {
    targets: SecondaryMap<Label, Target>,
    position: usize,
    supply: &'a mut Supply<'b>,
}

impl Closer<'_, '_> {
    fn list(&mut self, list: &mut Vec<Flow>) {
        let mut numbered = Numbered::with_capacity(list.len());
        for mut statement in list.drain(..) {
            let position = self.position;
            self.position += 1;
            match &mut statement {
                Flow::Label(label) => self.targets[*label].passed = true,
                Flow::Goto(label, span) if self.targets[*label].passed => {
                    let back = &mut self.targets[*label].back;
                    *label = back.map_or_else(|| self.supply.label(), |back| back.latch);
                    *back = Some(BackEdge { latch: *label, last_jump: position, span: *span });
                }
                Flow::Goto(label, _) => _ = self.targets[*label].first_jump.get_or_insert(position),
                other => other.lists().for_each(|inner| self.list(inner)),
            }
            numbered.push_back((position, statement));
        }
        self.append(numbered, list, 0);
    }

    /// The label that `statement` is, and its jumps.
    fn target(&self, statement: &Flow) -> Option<(Label, Target)> {
        if let Flow::Label(label) = *statement { Some((label, self.targets[label])) } else { None }
    }

    /// Appends `statements` to `output`, with each cycle as a loop.
    fn append(&mut self, mut statements: Numbered, output: &mut Vec<Flow>, depth: usize) {
        while let Some((start, first)) = statements.pop_front() {
            let Some((top, Target { back: Some(back), .. })) = self.target(&first) else {
                output.push(first);
                continue;
            };
            let (mut cycle, mut end) = (Numbered::new(), back.last_jump);
            let (mut entries, mut plain) = (vec![top], depth < MAX_DEPTH);
            while let Some(next) = statements.pop_front_if(|(position, _)| *position <= end) {
                if let Some((label, target)) = self.target(&next.1) {
                    let entered = target.first_jump.is_some_and(|jump| jump < start);
                    end = target.back.map_or(end, |back| end.max(back.last_jump));
                    entries.extend((entered || target.back.is_some()).then_some(label));
                    plain &= !entered;
                }
                cycle.push_back(next);
            }
            let (exit, span) = (self.supply.label(), back.span);
            let mut body = Vec::new();
            if plain {
                output.push(first);
                self.append(cycle, &mut body, depth + 1);
                body.extend([Flow::Goto(exit, span), Flow::Label(back.latch)]);
            } else {
                let inner = cycle.into_iter().map(|(_, statement)| statement);
                let code = [first].into_iter().chain(inner).chain([Flow::Goto(exit, span)]);
                body = self.dispatch(code.collect(), &entries, span, output);
            }
            output.extend([Flow::Loop { body, span }, Flow::Label(exit)]);
        }
    }

    /// The body of a loop that runs `code` from any of `entries`. Their labels move to `before`,
    /// where they choose the first round's entry, as their latches choose the next round's.
    fn dispatch(
        &mut self,
        mut code: Vec<Flow>,
        entries: &[Label],
        span: Span,
        before: &mut Vec<Flow>,
    ) -> Vec<Flow> {
        let inside: FxHashMap<_, _> =
            entries.iter().map(|&old| (old, self.supply.label())).collect();
        walk(&mut code, &mut |statement| {
            if let Flow::Label(label) | Flow::Goto(label, _) = statement {
                *label = *inside.get(label).unwrap_or(label);
            }
        });
        let entry = Variable::new(Type::I32, self.supply.function);
        let latches: Vec<_> =
            entries.iter().map(|&old| self.targets[old].back.map(|back| back.latch)).collect();
        self.choose(entry, entries.iter().copied().map(Some), span, before);

        let mut body = Vec::new();
        let chosen = self.supply.emit(&mut body, span, |b| entry.load(b));
        let cases = (0..).zip(entries.iter().map(|old| inside[old]));
        body.extend(
            Tree::new(chosen, cases, inside[&entries[0]], span, self.supply).build(self.supply),
        );
        body.extend(code);
        self.choose(entry, latches.into_iter(), span, &mut body);
        body
    }

    /// Appends `labels`, each of which stores its index in `entry` and goes on after them all.
    fn choose(
        &mut self,
        entry: Variable,
        labels: impl Iterator<Item = Option<Label>>,
        span: Span,
        list: &mut Vec<Flow>,
    ) {
        let end = self.supply.label();
        for (index, label) in (0i32..).zip(labels) {
            let Some(label) = label else { continue };
            list.push(Flow::Label(label));
            self.supply.emit(list, span, |b| {
                let index = b.constant(index);
                entry.store(index, b);
            });
            list.push(Flow::Goto(end, span));
        }
        list.push(Flow::Label(end));
    }
}
