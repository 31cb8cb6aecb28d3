//! Turns C's jumps into the IR's structured control flow.

use cranelift_entity::entity_impl;
use cuda2wasm_ir::{Function, Inst, Span, Value};

/// A place to jump to, unique in its function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// Code that still has jumps. `break`, `continue` and `return` are each a `Goto`.
///
/// A value may not be used past a label, nor past a statement that a jump leaves or enters:
/// such values go through slots.
#[derive(Debug)]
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

/// Structured instructions that do what `body` does, with any new values and slots added to
/// `function`. Every label that is jumped to must be in `body`; a `return` jumps to one at its end.
pub fn structure(_body: Vec<Flow>, _function: &mut Function) -> Vec<Inst> {
    Vec::new()
}
