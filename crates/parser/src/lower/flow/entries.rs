//! Spells out, with labels and jumps, each `If` and `Loop` that a jump enters from outside.
//! Afterwards every jump goes to a label of a list around it.

use cranelift_entity::SecondaryMap;

use super::{Flow, Label, Supply, walk};

/// The first and last of some positions, which count statements in program order.
#[derive(Clone, Copy)]
struct Extent {
    first: usize,
    last: usize,
}

impl Extent {
    const EMPTY: Self = Self { first: usize::MAX, last: 0 };

    fn cover(&mut self, other: Self) {
        *self = Self { first: self.first.min(other.first), last: self.last.max(other.last) };
    }
}

/// Flattens the entered statements of a function's `body`.
pub fn flatten(body: &mut Vec<Flow>, supply: &mut Supply) {
    let (mut jumps, mut position) = (SecondaryMap::with_default(Extent::EMPTY), 0);
    walk(body, &mut |statement| {
        if let Flow::Goto(label, _) = *statement {
            jumps[label].cover(Extent { first: position, last: position });
        }
        position += 1;
    });
    Flattener { jumps, position: 0, supply }.list(body);
}

struct Flattener<'a, 'b> {
    /// Where the jumps to each label are.
    jumps: SecondaryMap<Label, Extent>,
    /// The position of the next statement.
    position: usize,
    supply: &'a mut Supply<'b>,
}

impl Flattener<'_, '_> {
    /// Gives where the jumps to the labels that end up directly in `list` are.
    fn list(&mut self, list: &mut Vec<Flow>) -> Extent {
        let mut sources = Extent::EMPTY;
        for mut statement in std::mem::replace(list, Vec::with_capacity(list.len())) {
            self.position += 1;
            if let Flow::Label(label) = statement {
                sources.cover(self.jumps[label]);
            }
            let (mut entered, mut inner_sources) = (false, Extent::EMPTY);
            for inner in statement.lists() {
                let (start, jumps) = (self.position, self.list(inner));
                entered |= jumps.first < start || jumps.last >= self.position;
                inner_sources.cover(jumps);
            }
            if entered {
                sources.cover(inner_sources);
                self.spell_out(statement, list);
            } else {
                list.push(statement);
            }
        }
        sources
    }

    fn spell_out(&mut self, statement: Flow, list: &mut Vec<Flow>) {
        match statement {
            Flow::If { condition, then, otherwise, span } => {
                let (second, end) = (self.supply.label(), self.supply.label());
                let skip = vec![Flow::Goto(second, span)];
                list.push(Flow::If { condition, then: Vec::new(), otherwise: skip, span });
                list.extend(then);
                list.extend([Flow::Goto(end, span), Flow::Label(second)]);
                list.extend(otherwise);
                list.push(Flow::Label(end));
            }
            Flow::Loop { body, span } => {
                let top = self.supply.label();
                list.push(Flow::Label(top));
                list.extend(body);
                list.push(Flow::Goto(top, span));
            }
            _ => unreachable!("only an `If` or a `Loop` holds labels"),
        }
    }
}
