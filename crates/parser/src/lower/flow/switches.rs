//! Replaces each `Switch` by a balanced tree of comparisons.
//!
//! A case that one leaf alone reaches moves into that leaf. The others, such as `default` and any
//! case that is fallen into, stay where they are, and the leaves jump to them.

use std::ops::Range;

use cuda2wasm_ir::{BinaryOp, Builder, CompareOp, Const, Order, Span, Value};
use rustc_hash::FxHashMap;

use super::{Flow, Label, Supply};

/// Expands every `Switch` of `list`, at any depth.
pub fn expand(list: &mut Vec<Flow>, supply: &mut Supply) {
    list.iter_mut().flat_map(Flow::lists).for_each(|inner| expand(inner, supply));
    if !list.iter().any(|statement| matches!(statement, Flow::Switch { .. })) {
        return;
    }
    let (mut places, mut first) = (FxHashMap::default(), None);
    for (index, statement) in list.iter().enumerate() {
        match *statement {
            Flow::Label(label) => drop(places.insert(label, *first.get_or_insert((index, label)))),
            _ => first = None,
        }
    }
    let whole = 0..list.len();
    *list = List { statements: list.drain(..).map(Some).collect(), places }.take(whole, supply);
}

/// A list from which statements are taken out of order.
struct List {
    statements: Vec<Option<Flow>>,
    /// For each label, the index and name of the first of the adjacent labels that it is among.
    places: FxHashMap<Label, (usize, Label)>,
}

impl List {
    /// Takes what is left of `range`, with its switches expanded.
    fn take(&mut self, range: Range<usize>, supply: &mut Supply) -> Vec<Flow> {
        let mut output = Vec::new();
        for index in range.clone() {
            match self.statements[index].take() {
                Some(Flow::Switch { value, cases, default, span }) => {
                    let merged = |label| self.places.get(&label).map_or(label, |&(_, first)| first);
                    let cases = cases.into_iter().map(|(bits, label)| (bits, merged(label)));
                    let mut tree = Tree::new(value, cases, merged(default), span, supply);
                    self.move_cases(&mut tree, index + 1..range.end, supply);
                    output.extend(tree.build(supply));
                }
                statement => output.extend(statement),
            }
        }
        output
    }

    /// Hands `tree` the code of each case in `rest` that can live in a leaf.
    fn move_cases(&mut self, tree: &mut Tree, rest: Range<usize>, supply: &mut Supply) {
        let targets = tree.ranges.iter().map(|range| range.label).chain([tree.default]);
        let mut starts: Vec<_> =
            targets.filter_map(|label| self.places.get(&label)).copied().collect();
        starts.retain(|(index, _)| rest.contains(index));
        starts.order();
        let cases: Vec<_> = starts.chunk_by(PartialEq::eq).collect();
        // From the last case to the first, so that the statement before each is still in place.
        for pair in cases.windows(2).rev() {
            let (&[(start, label)], (end, next)) = (pair[0], pair[1][0]) else { continue };
            let after_jump = matches!(self.statements[start - 1], Some(Flow::Goto(..)));
            if label != tree.default && (start == rest.start || after_jump) {
                let mut body = self.take(start..end, supply);
                if !matches!(body.last(), Some(Flow::Goto(..))) {
                    body.push(Flow::Goto(next, tree.span));
                }
                tree.bodies.insert(label, body);
            }
        }
    }
}

/// Consecutive values with one target.
#[derive(Clone, Copy)]
struct CaseRange {
    first: u64,
    last: u64,
    label: Label,
}

/// The comparisons of one switch.
pub struct Tree {
    value: Value,
    /// In unsigned order.
    ranges: Vec<CaseRange>,
    default: Label,
    span: Span,
    /// The code that a leaf holds instead of a jump to it.
    bodies: FxHashMap<Label, Vec<Flow>>,
}

impl Tree {
    pub fn new(
        value: Value,
        cases: impl Iterator<Item = (u64, Label)>,
        default: Label,
        span: Span,
        supply: &Supply,
    ) -> Self {
        let ty = supply.function.types[value];
        let single = |(bits, label)| {
            let bits = Const::new(ty, bits).bits();
            CaseRange { first: bits, last: bits, label }
        };
        let mut ranges: Vec<_> = cases.filter(|&(_, label)| label != default).map(single).collect();
        ranges.order_by_key(|range| range.first);
        ranges.dedup_by(|next, range| {
            let joins = next.label == range.label && next.first - range.last == 1;
            range.last += u64::from(joins);
            joins
        });
        Self { value, ranges, default, span, bodies: FxHashMap::default() }
    }

    /// Statements that never fall through.
    pub fn build(mut self, supply: &mut Supply) -> Vec<Flow> {
        let ranges = std::mem::take(&mut self.ranges);
        self.branch(&ranges, (0, u64::MAX), supply)
    }

    /// Picks among `ranges`, for a value known to lie within `least..=most`.
    fn branch(
        &mut self,
        ranges: &[CaseRange],
        (least, most): (u64, u64),
        supply: &mut Supply,
    ) -> Vec<Flow> {
        let (value, span) = (self.value, self.span);
        let constant = |b: &mut Builder, bits| b.constant(Const::new(b.types[value], bits));
        let mut list = Vec::new();
        let (condition, then, otherwise) = match *ranges {
            [] => return vec![Flow::Goto(self.default, span)],
            [CaseRange { first, last, label }] => {
                let body = self.bodies.remove(&label).unwrap_or(vec![Flow::Goto(label, span)]);
                if (first, last) == (least, most) {
                    return body;
                }
                let inside = supply.emit(&mut list, span, |b| {
                    let start = constant(b, first);
                    if first == last {
                        return b.compare(CompareOp::Eq, value, start);
                    }
                    let (offset, width) =
                        (b.binary(BinaryOp::Sub, value, start), constant(b, last - first));
                    b.compare(CompareOp::Ule, offset, width)
                });
                (inside, body, vec![Flow::Goto(self.default, span)])
            }
            _ => {
                let (low, high) = ranges.split_at(ranges.len() / 2);
                let pivot = high[0].first;
                let below = supply.emit(&mut list, span, |b| {
                    let pivot = constant(b, pivot);
                    b.compare(CompareOp::Ult, value, pivot)
                });
                let then = self.branch(low, (least, pivot.saturating_sub(1)), supply);
                (below, then, self.branch(high, (pivot, most), supply))
            }
        };
        list.push(Flow::If { condition, then, otherwise, span });
        list
    }
}
