//! Turns each slot that is only loaded and stored whole into SSA values.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use cuda2wasm_ir::{
    Block, Builder, CompareOp, Conversion, Function, Inst, MemType, Op, Order, Slot, Span, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::Context;
use super::punning::reload;
use crate::analysis::{Scope, Scopes, SlotUses};
use crate::edit::{Replacements, Types};

pub fn run(function: &mut Function, _: &Context) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let uses = SlotUses::new(function);
    let mut survey = Survey {
        uses: &uses,
        types: &function.types,
        scopes: Scopes::default(),
        flags: EntitySet::new(),
        variables: SecondaryMap::new(),
    };
    survey.block(&function.body);
    let variables = survey.variables;
    if variables.values().all(Option::is_none) {
        return false;
    }
    let mut undefined = Vec::new();
    let mut builder =
        Builder { types: &mut function.types, insts: &mut undefined, span: Span::default() };
    let (mut current, mut by_type) = (SecondaryMap::new(), FxHashMap::default());
    for (slot, variable) in variables.iter() {
        if let Some(ty) = variable.map(Variable::held_as) {
            let value = by_type.entry(ty).or_insert_with(|| builder.value(Op::Undef, &[], ty));
            current[slot] = (*value).into();
        }
    }
    let mut promoter = Promoter {
        uses: &uses,
        variables: &variables,
        types: &mut function.types,
        current,
        overwritten: Vec::new(),
        loaded: Replacements::default(),
    };
    promoter.block(&mut function.body, 0, &[]);
    promoter.loaded.apply(function);
    function.body.insts.splice(..0, undefined);
    true
}

/// A slot that will be promoted.
#[derive(Clone, Copy)]
struct Variable {
    /// The load that gives its value unchanged.
    ty: MemType,
    is_loaded: bool,
    /// Whether only 0 and 1 are stored, so that a `Bool` can hold it.
    is_flag: bool,
    /// The block that sets it first and has all its accesses. It is dead outside.
    home: Scope,
}

impl Variable {
    fn held_as(self) -> Type {
        if self.is_flag { Type::Bool } else { self.ty.value_type() }
    }
}

struct Survey<'a> {
    uses: &'a SlotUses,
    types: &'a Types,
    scopes: Scopes,
    /// The values that are 0 or 1.
    flags: EntitySet<Value>,
    variables: SecondaryMap<Slot, Option<Variable>>,
}

impl Survey<'_> {
    fn block(&mut self, block: &Block) {
        for inst in &block.insts {
            let is_flag = match inst.op {
                Op::Const(value) => value.bits() <= 1,
                Op::Convert(Conversion::Zext) | Op::Undef => true,
                Op::Load(access) | Op::Store(access) => {
                    self.access(inst, access.ty);
                    false
                }
                _ => false,
            };
            if is_flag && self.types[inst.result()] == Type::I32 {
                self.flags.insert(inst.result());
            }
            for inner in &inst.blocks {
                self.scopes.enter();
                self.block(inner);
                self.scopes.leave();
            }
        }
    }

    fn access(&mut self, inst: &Inst, ty: MemType) {
        let Some(slot) = self.uses.slot(inst.args[0]) else { return };
        let usage = self.uses.usage[slot];
        if !usage.is_fixed() || usage.partial || usage.copied {
            return;
        }
        let stored = inst.args.get(1);
        let home = if stored.is_some() { self.scopes.current() } else { Scope::default() };
        let first = Variable { ty, is_loaded: false, is_flag: usage.writes > 0, home };
        let variable = self.variables[slot].get_or_insert(first);
        if !self.scopes.is_open(variable.home) {
            variable.home = Scope::default();
        }
        match stored {
            Some(&value) => variable.is_flag &= self.flags.contains(value),
            None if !variable.is_loaded => (variable.ty, variable.is_loaded) = (ty, true),
            None => {}
        }
    }
}

struct Promoter<'a> {
    uses: &'a SlotUses,
    variables: &'a SecondaryMap<Slot, Option<Variable>>,
    types: &'a mut Types,
    current: SecondaryMap<Slot, PackedOption<Value>>,
    /// What each assignment replaced, so that leaving a block can undo it.
    overwritten: Vec<(Slot, Value)>,
    loaded: Replacements,
}

impl Promoter<'_> {
    fn get(&self, slot: Slot) -> Value {
        self.current[slot].unwrap()
    }

    fn set(&mut self, slot: Slot, value: Value) {
        self.overwritten.push((slot, self.get(slot)));
        self.current[slot] = value.into();
    }

    /// Gives the slot a new value, which the caller defines.
    fn set_fresh(&mut self, slot: Slot) -> Value {
        let value = self.types.push(self.types[self.get(slot)]);
        self.set(slot, value);
        value
    }

    /// Undoes the assignments since `mark`, and gives the values that they had led to.
    fn undo(&mut self, mark: usize) -> FxHashMap<Slot, Value> {
        let mut last = FxHashMap::default();
        for (slot, old) in self.overwritten.drain(mark..).rev() {
            last.entry(slot).or_insert(self.current[slot].unwrap());
            self.current[slot] = old.into();
        }
        last
    }

    fn variable(&self, inst: &Inst) -> Option<(Slot, Variable, MemType)> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let slot = self.uses.slot(inst.args[0])?;
        Some((slot, self.variables[slot]?, access.ty))
    }

    /// Those of `assigned` that may be read outside a construct that stands at `depth`.
    fn outliving(&self, mut assigned: Vec<Slot>, depth: u32) -> Vec<Slot> {
        assigned.retain(|&slot| self.variables[slot].is_some_and(|v| v.home.depth() <= depth));
        assigned.order();
        assigned.dedup();
        assigned
    }

    /// `carried` is what a `BreakIf` in this block passes out.
    fn block(&mut self, block: &mut Block, depth: u32, carried: &[Slot]) {
        for mut inst in std::mem::take(&mut block.insts) {
            if let Some((slot, variable, ty)) = self.variable(&inst) {
                self.access(&inst, slot, variable, ty, &mut block.insts);
                continue;
            }
            match inst.op {
                Op::If => self.branch(&mut inst, depth),
                Op::Loop => self.repeat(&mut inst, depth),
                Op::BreakIf => inst.args.extend(carried.iter().map(|&slot| self.get(slot))),
                _ => {}
            }
            block.insts.push(inst);
        }
    }

    fn access(&mut self, inst: &Inst, slot: Slot, of: Variable, ty: MemType, out: &mut Vec<Inst>) {
        let mut held = self.get(slot);
        let builder = &mut Builder { types: self.types, insts: out, span: inst.span };
        if let Some(&value) = inst.args.get(1) {
            let value = if of.is_flag {
                let zero = builder.constant(0);
                builder.compare(CompareOp::Ne, value, zero)
            } else {
                reload(builder, value, of.ty)
            };
            return self.set(slot, value);
        }
        if of.is_flag {
            held = builder.convert(Conversion::Zext, held, Type::I32);
        }
        if of.is_flag || ty != of.ty {
            held = reload(builder, held, ty);
        }
        self.loaded.insert(inst.result(), held);
    }

    fn branch(&mut self, inst: &mut Inst, depth: u32) {
        let mark = self.overwritten.len();
        let arms = [0, 1].map(|arm| {
            self.block(&mut inst.blocks[arm], depth + 1, &[]);
            self.undo(mark)
        });
        for slot in self.outliving(arms.iter().flat_map(|arm| arm.keys()).copied().collect(), depth)
        {
            for (block, last) in inst.blocks.iter_mut().zip(&arms) {
                block.yields.push(last.get(&slot).copied().unwrap_or(self.get(slot)));
            }
            inst.results.push(self.set_fresh(slot));
        }
    }

    fn repeat(&mut self, inst: &mut Inst, depth: u32) {
        let body = &mut inst.blocks[0];
        let mut assigned = Vec::new();
        body.walk(&mut |inner| {
            if matches!(inner.op, Op::Store(_)) {
                assigned.extend(self.uses.slot(inner.args[0]));
            }
        });
        let carried = self.outliving(assigned, depth);
        let mark = self.overwritten.len();
        for &slot in &carried {
            inst.args.push(self.get(slot));
            body.params.push(self.set_fresh(slot));
        }
        self.block(body, depth + 1, &carried);
        body.yields.extend(carried.iter().map(|&slot| self.get(slot)));
        self.undo(mark);
        inst.results.extend(carried.iter().map(|&slot| self.set_fresh(slot)));
    }
}
