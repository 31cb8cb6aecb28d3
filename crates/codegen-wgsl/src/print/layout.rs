//! Decides which values get a statement, and which are spelled where they are used.

use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{Block, Conversion, Function, Inst, Op, Value};
use cuda2wasm_opt::breaks;
use rustc_hash::FxHashMap;

use super::source::Source;
use crate::support::Routine;

/// The most operations that nest in one expression.
const MAX_DEPTH: u32 = 5;

#[derive(Default)]
pub struct Layout<'a> {
    /// Values that are spelled within their one use.
    pub inline: EntitySet<Value>,
    /// The kernel's arguments, which are spelled at each use.
    pub arguments: EntitySet<Value>,
    /// The source's name for a value.
    pub names: SecondaryMap<Value, Option<&'a str>>,
    pub uses: SecondaryMap<Value, u32>,
}

/// Where in its block a value is used.
#[derive(Clone, Copy)]
struct Use {
    /// How many effects follow the statement that evaluates it.
    effects: u32,
    depth: u32,
    /// Whether it is assigned to a variable, which takes its name.
    assigned: bool,
}

impl<'a> Layout<'a> {
    pub fn new(
        function: &Function,
        source: &Source<'a>,
        loads_argument: impl Fn(&Inst) -> bool,
    ) -> Self {
        let mut layout = Self::default();
        function
            .body
            .walk(&mut |inst| layout.arguments.extend(loads_argument(inst).then(|| inst.result())));
        function.body.for_each_use(&mut |value| layout.uses[value] += 1);
        layout.name(function, source);
        layout.block(&function.body);
        layout
    }

    pub fn is_statement(&self, inst: &Inst) -> bool {
        let is_elsewhere =
            |&value: &Value| self.inline.contains(value) || self.arguments.contains(value);
        !(inst.op.is_pure() && inst.args.is_empty() || inst.results.iter().any(is_elsewhere))
    }

    /// Of the instructions that one expression of the source became, the last has its name.
    fn name(&mut self, function: &Function, source: &Source<'a>) {
        let mut spans = SecondaryMap::new();
        function.body.walk(&mut |inst| {
            // A float's bits are a by-product, even of the expression that loads it.
            if inst.op == Op::Convert(Conversion::Bitcast) && function.types[inst.result()].is_int()
            {
                return;
            }
            for &arg in inst.args.iter().filter(|_| !inst.results.is_empty()) {
                if spans[arg] == inst.span {
                    self.names[arg] = None;
                }
            }
            if let (&[result], false) =
                (&inst.results[..], inst.args.is_empty() || inst.op == Op::Loop)
            {
                (spans[result], self.names[result]) = (inst.span, source.assigned(inst.span));
            }
        });
    }

    fn block(&mut self, block: &Block) {
        let at_end = Use { effects: 0, depth: 0, assigned: true };
        let mut used: FxHashMap<Value, Use> =
            block.yields.iter().map(|&value| (value, at_end)).collect();
        let mut effects = 0;
        for inst in block.insts.iter().rev() {
            inst.blocks.iter().for_each(|inner| self.block(inner));
            effects += u32::from(!Routine::is_pure(inst.op) && !matches!(inst.op, Op::Load(_)));
            let place = match self.place_within_use(inst, &used, effects) {
                Some(outer) => {
                    self.inline.insert(inst.result());
                    Use { depth: outer.depth + 1, assigned: false, ..outer }
                }
                None => Use { effects, depth: 0, assigned: inst.op == Op::Loop },
            };
            used.extend(inst.args.iter().map(|&arg| (arg, place)));
            self.name_merges(inst);
        }
    }

    fn place_within_use(
        &self,
        inst: &Inst,
        used: &FxHashMap<Value, Use>,
        effects: u32,
    ) -> Option<Use> {
        let &[result] = &inst.results[..] else { return None };
        let place = *used.get(&result)?;
        let can_move = match inst.op {
            Op::Load(_) => place.effects == effects,
            // Its branch follows at once.
            op if op == Routine::MetTiny.op() => return Some(place),
            op => Routine::is_pure(op),
        };
        let is_nameless = self.names[result].is_none() || place.assigned;
        (can_move && is_nameless && self.uses[result] == 1 && place.depth < MAX_DEPTH)
            .then_some(place)
    }

    /// A variable that control flow assigns is named after what it is assigned.
    fn name_merges(&mut self, inst: &Inst) {
        for block in &inst.blocks {
            let targets = if inst.op == Op::Loop { &block.params[..] } else { &inst.results[..] };
            for (&target, &value) in targets.iter().zip(&block.yields) {
                self.names[target] = self.names[target].or(self.names[value]);
            }
            for (&result, &value) in
                breaks(block).flat_map(|exit| inst.results.iter().zip(&exit.args[1..]))
            {
                self.names[result] = self.names[result].or(self.names[value]);
            }
        }
    }
}
