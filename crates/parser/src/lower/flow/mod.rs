//! Turns C's jumps into the IR's structured control flow.
//!
//! Each step removes one kind of jump and copies no code. After `switches`, `entries` and `cycles`,
//! every jump goes forward to a label of a list around it, and `exits` turns those into nesting,
//! `BreakIf` and flags.

mod cycles;
mod entries;
mod exits;
mod prune;
mod spill;
mod switches;
#[cfg(test)]
mod tests;

use cranelift_entity::{EntityRef, entity_impl};
use cuda2wasm_ir::{Builder, Function, Inst, Span, Value};

/// A place to jump to, unique in its function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// Code that still has jumps. `break`, `continue` and `return` are each a `Goto`.
///
/// A value may be used wherever every path has passed its definition.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Flow {
    /// An instruction, which may be an `If` or `Loop` that is already structured.
    Inst(Inst),
    /// Runs one of two lists.
    If { condition: Value, then: Vec<Flow>, otherwise: Vec<Flow>, span: Span },
    /// Repeats until a jump leaves it.
    Loop { body: Vec<Flow>, span: Span },
    /// Jumps by the bits of an `I32` or `I64`.
    Switch { value: Value, cases: Vec<(u64, Label)>, default: Label, span: Span },
    /// Marks a place.
    Label(Label),
    /// Jumps to any label of the function.
    Goto(Label, Span),
}

impl Flow {
    /// The lists directly inside it.
    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Flow>> {
        let lists = match self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Loop { body, .. } => [Some(body), None],
            _ => [None, None],
        };
        lists.into_iter().flatten()
    }
}

/// Visits every statement at any depth, in program order.
fn walk(list: &mut [Flow], visit: &mut impl FnMut(&mut Flow)) {
    for statement in list {
        visit(statement);
        statement.lists().for_each(|inner| walk(inner, visit));
    }
}

/// Makes new labels and instructions for one function.
struct Supply<'a> {
    function: &'a mut Function,
    labels: usize,
}

impl Supply<'_> {
    fn label(&mut self) -> Label {
        self.labels += 1;
        Label::new(self.labels - 1)
    }

    /// Appends to `list` what `build` makes.
    fn emit<T>(
        &mut self,
        list: &mut Vec<Flow>,
        span: Span,
        build: impl FnOnce(&mut Builder) -> T,
    ) -> T {
        let mut insts = Vec::new();
        let result =
            build(&mut Builder { types: &mut self.function.types, insts: &mut insts, span });
        list.extend(insts.into_iter().map(Flow::Inst));
        result
    }
}

/// Structured instructions that do what `body` does, with any new values and slots added to
/// `function`. Every label that is jumped to must be in `body`.
///
/// A `return` jumps to a label that only instructions follow. Those are kept even if nothing
/// reaches them, and stay at the top level, so that the function can yield their values.
pub fn structure(mut body: Vec<Flow>, function: &mut Function) -> Vec<Inst> {
    let last = body.iter().rposition(|statement| !matches!(statement, Flow::Inst(_)));
    let ending = last.filter(|&last| matches!(body[last], Flow::Label(_)));
    let epilogue = body.split_off(ending.map_or(body.len(), |label| label + 1));

    let mut supply = Supply { function, labels: 0 };
    walk(&mut body, &mut |statement| {
        if let Flow::Label(label) = statement {
            supply.labels = supply.labels.max(label.index() + 1);
        }
    });
    switches::expand(&mut body, &mut supply);
    entries::flatten(&mut body, &mut supply);
    cycles::close(&mut body, &mut supply);

    let first_flag = function.types.next_key();
    let mut insts = exits::eliminate(body, function);
    insts.extend(exits::eliminate(epilogue, function));
    prune::drop_unused_flags(&mut insts, first_flag);
    spill::carry_across_blocks(&mut insts, function);
    insts
}
