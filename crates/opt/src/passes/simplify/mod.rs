//! Folds constants, applies algebraic identities and shares equal values, in one walk.
//!
//! This file follows control flow. [`Folder`] makes each pure value in its simplest form, by the
//! rules in the other files. Instructions without arguments move to the start of the function.

mod float;
mod folder;
mod integer;
mod logic;
mod pointer;

use cuda2wasm_ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;

use self::folder::Folder;
use super::Context;
use crate::analysis::{Expr, breaks};
use crate::edit::Replacements;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let folder = Folder::new(&mut function.types, &function.body.params);
    let mut simplifier =
        Simplifier { folder, context, replaced: Replacements::default(), changed: false };
    simplifier.contents(&mut function.body);
    function.body.insts = simplifier.folder.finish();
    simplifier.changed || !simplifier.replaced.is_empty()
}

struct Simplifier<'a> {
    folder: Folder<'a>,
    context: &'a Context<'a>,
    replaced: Replacements,
    changed: bool,
}

impl Simplifier<'_> {
    fn resolve(&mut self, values: &mut [Value]) {
        for value in values {
            let new = self.replaced.resolve(*value);
            let new = self.folder.known(new);
            self.changed |= new != std::mem::replace(value, new);
        }
    }

    /// Moves a block's instructions into the folder's current block, and updates its yields.
    fn contents(&mut self, block: &mut Block) {
        let mut insts = std::mem::take(&mut block.insts).into_iter();
        while let Some(inst) = insts.next() {
            if !self.inst(inst) {
                self.changed |= insts.len() > 0 || block.yields != block.params;
                block.yields = block.params.clone();
                break;
            }
        }
        self.resolve(&mut block.yields);
    }

    fn nested(&mut self, block: &mut Block, assumption: Option<(Value, bool)>) {
        let outer = self.folder.enter(&block.params);
        if let Some((condition, holds)) = assumption {
            self.folder.assume(condition, holds);
        }
        self.contents(block);
        block.insts = self.folder.leave(outer);
    }

    /// Says whether the next instruction can be reached.
    fn inst(&mut self, mut inst: Inst) -> bool {
        self.resolve(&mut inst.args);
        self.folder.begin(inst.span);
        if let Some(expr) = Expr::of(&inst, self.folder.types) {
            if let Some(simpler) = self.folder.simplify(expr, inst.result()) {
                self.replaced.insert(inst.result(), simpler);
            }
            return true;
        }
        let condition = inst.args.first().and_then(|&first| self.folder.exprs.constant(first));
        match (inst.op, condition.map(|condition| condition.bits() != 0)) {
            (Op::If, Some(holds)) => {
                let taken = &mut inst.blocks[usize::from(!holds)];
                self.contents(taken);
                self.replaced.insert_all(&inst.results, &taken.yields);
                self.changed = true;
            }
            (Op::If, None) => self.branch(inst),
            (Op::Loop, _) => self.repeat(inst),
            (Op::BreakIf, Some(false)) => self.changed = true,
            (Op::BreakIf, always) => {
                let condition = inst.args[0];
                let outer = self.folder.enter(&[]);
                self.folder.assume(condition, true);
                self.resolve(&mut inst.args[1..]);
                self.folder.leave(outer);
                self.folder.push(inst);
                self.folder.assume(condition, false);
                return always.is_none();
            }
            (Op::Load(access), _)
                if let Some(value) =
                    pointer::literal(&mut self.folder, inst.args[0], access, self.context) =>
            {
                self.replaced.insert(inst.result(), value);
            }
            (Op::Store(access), _) if !access.volatile && self.folder.is_undef(inst.args[1]) => {
                self.changed = true;
            }
            (Op::Store(access), _)
                if let Some(bits) =
                    integer::before_truncation(&self.folder, inst.args[1], access.ty) =>
            {
                inst.args[1] = bits;
                self.changed = true;
                self.folder.push(inst);
            }
            _ => self.folder.push(inst),
        }
        true
    }

    fn branch(&mut self, mut inst: Inst) {
        let (condition, span) = (inst.args[0], inst.span);
        for (arm, holds) in inst.blocks.iter_mut().zip([true, false]) {
            self.nested(arm, Some((condition, holds)));
        }
        let yields = inst.blocks[0].yields.iter().zip(&inst.blocks[1].yields);
        let merges: Vec<_> =
            inst.results.iter().zip(yields).map(|(&r, (&a, &b))| (r, a, b)).collect();
        self.folder.push(inst);
        let mut first_of = FxHashMap::default();
        for (result, a, b) in merges {
            let first = *first_of.entry((a, b)).or_insert(result);
            if self.folder.is_visible(a) && self.folder.is_visible(b) {
                self.folder.begin(span);
                self.replaced.insert(result, self.folder.select(condition, a, b));
            } else if first != result {
                self.replaced.insert(result, first);
            }
        }
    }

    fn repeat(&mut self, mut inst: Inst) {
        let body = &mut inst.blocks[0];
        let mut first_of = FxHashMap::default();
        for ((&param, &initial), &next) in body.params.iter().zip(&inst.args).zip(&body.yields) {
            let next = self.replaced.resolve(next);
            let first = *first_of.entry((initial, next)).or_insert(param);
            if next == param || next == initial {
                self.replaced.insert(param, initial);
            } else if self.folder.is_undef(initial) && self.folder.is_visible(next) {
                self.replaced.insert(param, next);
            } else if first != param {
                self.replaced.insert(param, first);
            }
        }
        self.nested(body, None);
        let exits: Vec<&Inst> = breaks(body).collect();
        let mut first_of = FxHashMap::default();
        for (index, &result) in inst.results.iter().enumerate() {
            let given: Vec<Value> = exits.iter().map(|exit| exit.args[1 + index]).collect();
            if let Some(&value) = given.first()
                && given.iter().all(|&other| other == value)
                && self.folder.is_visible(value)
            {
                self.replaced.insert(result, value);
            } else if let first = *first_of.entry(given).or_insert(result)
                && first != result
            {
                self.replaced.insert(result, first);
            }
        }
        self.folder.push(inst);
    }
}
