//! Keeps the contents of a fixed address in a variable for the length of a loop.
//!
//! Nothing else in the loop may write there. The loop's loads then read the variable, and its
//! stores set it. They also reach memory as before, unless nothing else in the loop can read it.
//! The variable is a new slot, which the next pass promotes.

use cranelift_entity::{EntitySet, PrimaryMap};
use cuda2wasm_format::DataType;
use cuda2wasm_ir::{
    Access, Block, Builder, Function, Inst, Op, Slot, SlotData, Span, Type, UnaryOp, Value,
};
use rustc_hash::FxHashMap;

use super::Context;
use crate::analysis::{Effect, Expr, Location, Memory};
use crate::edit::{BuildMemory, Renamer, Types, rewrite, scalar_slot};

/// The most addresses to cache in one loop. More would not stay in registers.
const MAX_CACHED: usize = 32;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let is_loop = |inst: &Inst| inst.op == Op::Loop;
    if !function.body.contains(&is_loop) {
        return false;
    }
    let slots = function.slots.len();
    let params = function.body.params.iter().zip(context.kernel.iter().flat_map(|k| &k.params));
    let structs = params.filter(|(_, param)| matches!(param.ty, DataType::Struct(_)));
    let mut cacher = Cacher {
        memory: Memory::new(function, context),
        context,
        types: &mut function.types,
        slots: &mut function.slots,
        struct_arguments: structs.map(|(&value, param)| (value, param.ty.size())).collect(),
        defined: EntitySet::new(),
    };
    cacher.block(&mut function.body);
    function.slots.len() > slots
}

/// When an access is certain to happen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    Always,
    /// If the loop gets past its first exit.
    OnceEntered,
    Never,
}

/// A fixed address that a loop uses.
struct Candidate {
    pointer: Value,
    access: Access,
    location: Location,
    span: Span,
    /// The surest of its accesses, and of its stores.
    touched: Certainty,
    stored: Option<Certainty>,
}

/// What a loop does to memory.
#[derive(Default)]
struct Survey {
    candidates: Vec<Candidate>,
    /// Each with the candidate that it belongs to.
    effects: Vec<(Effect, Option<usize>)>,
    reads: Vec<(Location, Option<usize>)>,
}

struct Cacher<'a> {
    memory: Memory,
    context: &'a Context<'a>,
    types: &'a mut Types,
    slots: &'a mut PrimaryMap<Slot, SlotData>,
    /// The size of each of the kernel's arguments that come by pointer.
    struct_arguments: FxHashMap<Value, u32>,
    /// The original values that the walk has passed.
    defined: EntitySet<Value>,
}

impl Cacher<'_> {
    fn block(&mut self, block: &mut Block) {
        self.defined.extend(block.params.iter().copied());
        for mut inst in std::mem::take(&mut block.insts) {
            let mut after = Vec::new();
            let slots = self.slots.len();
            if inst.op == Op::Loop {
                self.cache(&mut inst, &mut block.insts, &mut after);
            }
            // The analysis does not know the new code, so inner loops wait for the next run.
            if self.slots.len() == slots {
                inst.blocks.iter_mut().for_each(|inner| self.block(inner));
            }
            self.defined.extend(inst.results.iter().copied());
            block.insts.push(inst);
            block.insts.append(&mut after);
        }
    }

    fn survey(&self, body: &Block) -> Survey {
        let (mut survey, mut certainty) = (Survey::default(), Certainty::Always);
        let mut header_is_pure = true;
        for outer in &body.insts {
            if outer.contains(&|inst| matches!(inst.op, Op::Trap(_))) {
                certainty = Certainty::Never;
            }
            outer.walk(&mut |inst| {
                let certainty = if outer.blocks.is_empty() { certainty } else { Certainty::Never };
                self.note(inst, certainty, &mut survey);
            });
            if outer.op == Op::BreakIf {
                let is_first = certainty == Certainty::Always && header_is_pure;
                certainty = if is_first { Certainty::OnceEntered } else { Certainty::Never };
            }
            header_is_pure &= outer.op.is_pure();
        }
        survey
    }

    fn note(&self, inst: &Inst, certainty: Certainty, survey: &mut Survey) {
        let mut owner = None;
        if let Op::Load(access) | Op::Store(access) = inst.op
            && !access.volatile
        {
            let pointer = inst.args[0];
            let location = self.memory.location(pointer, access.ty.size());
            let list = &mut survey.candidates;
            owner = list.iter().position(|c| (c.pointer, c.access.ty) == (pointer, access.ty));
            if owner.is_none() && self.defined.contains(pointer) && list.len() < MAX_CACHED {
                owner = Some(list.len());
                let touched =
                    if self.is_in_bounds(&location) { Certainty::Always } else { certainty };
                list.push(Candidate {
                    pointer,
                    access,
                    location,
                    span: inst.span,
                    touched,
                    stored: None,
                });
            }
            if let Some(candidate) = owner.map(|index| &mut list[index]) {
                candidate.touched = candidate.touched.min(certainty);
                if inst.op.writes_memory() {
                    candidate.stored = Some(candidate.stored.unwrap_or(certainty).min(certainty));
                }
            }
            if !inst.op.writes_memory() {
                survey.reads.push((location, owner));
            }
        } else if matches!(inst.op, Op::Copy { .. }) {
            survey.effects.push((Effect::Anything, None));
        }
        survey.effects.extend(self.memory.effect(inst).map(|effect| (effect, owner)));
    }

    /// Whether reading there can never fault.
    fn is_in_bounds(&self, location: &Location) -> bool {
        let size = match self.memory.exprs[location.base] {
            Expr::GlobalAddr(id) => self.context.globals[id].size,
            _ => self.struct_arguments.get(&location.base).copied().unwrap_or(0),
        };
        (0..=i64::from(size) - i64::from(location.size)).contains(&location.offset)
    }

    fn cache(&mut self, inst: &mut Inst, before: &mut Vec<Inst>, after: &mut Vec<Inst>) {
        let Survey { candidates, effects, reads } = self.survey(&inst.blocks[0]);
        // By pointer and type: the slot, and whether stores still go to memory.
        let mut cached = FxHashMap::default();
        let mut entered = None;
        for (index, candidate) in candidates.iter().enumerate() {
            let Candidate { pointer, access, ref location, span, touched, stored } = *candidate;
            let is_other = |owner: &Option<usize>| *owner != Some(index);
            let is_private =
                !reads.iter().any(|(read, by)| is_other(by) && read.may_overlap(location));
            let deferred = stored.filter(|&stored| is_private && stored != Certainty::Never);
            if touched == Certainty::Never
                || effects.iter().any(|(effect, by)| is_other(by) && effect.may_change(location))
                || deferred.is_none() && reads.iter().all(|(_, by)| is_other(by))
                || matches!(self.memory.exprs[pointer], Expr::SlotAddr(_))
            {
                continue;
            }
            let slot = scalar_slot(self.slots, location.size);
            let mut builder = Builder { types: self.types, insts: before, span: inst.span };
            let mut guard = |certainty| match certainty {
                Certainty::Always => builder.constant(true),
                _ => *entered.get_or_insert_with(|| passes_first_exit(&mut builder, inst)),
            };
            let (load_if, store_if) = (guard(touched), deferred.map(guard));
            builder.span = span;
            only_if(&mut builder, load_if, |builder| {
                let value = builder.load(access, pointer);
                builder.store_slot(slot, access.ty, value);
            });
            if let Some(condition) = store_if {
                only_if(&mut Builder { insts: after, ..builder }, condition, |builder| {
                    let value = builder.load_slot(slot, access.ty);
                    builder.effect(Op::Store(access), &[pointer, value]);
                });
            }
            cached.insert((pointer, access.ty), (slot, deferred.is_none()));
        }
        if cached.is_empty() {
            return;
        }
        rewrite(&mut inst.blocks[0], self.types, &mut |builder, mut inst| {
            if let Op::Load(access) | Op::Store(access) = inst.op
                && !access.volatile
                && let Some(&(slot, writes_through)) = cached.get(&(inst.args[0], access.ty))
            {
                if writes_through && inst.op.writes_memory() {
                    builder.insts.push(inst.clone());
                }
                inst.args[0] = builder.value(Op::SlotAddr(slot), &[], Type::Ptr);
            }
            builder.insts.push(inst);
        });
    }
}

/// Computes, ahead of a loop whose first exit follows only pure code, whether it gets past it.
fn passes_first_exit(builder: &mut Builder, repeat: &Inst) -> Value {
    let body = &repeat.blocks[0];
    let mut renamer = Renamer::default();
    renamer.bind(&body.params, &repeat.args);
    let exit = body.insts.iter().position(|inst| inst.op == Op::BreakIf).expect("a first exit");
    body.insts[..exit].iter().for_each(|inst| renamer.copy(builder, inst));
    builder.unary(UnaryOp::Not, renamer.get(body.insts[exit].args[0]))
}

fn only_if(builder: &mut Builder, condition: Value, fill: impl FnOnce(&mut Builder)) {
    let then = builder.block(|builder| {
        fill(builder);
        Vec::new()
    });
    builder.branch(condition, then, Block::default());
}
