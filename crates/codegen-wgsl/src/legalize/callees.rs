//! Takes into a kernel the functions that were too large for the optimiser to inline.
//!
//! A driver would inline functions of WGSL at each call. So a kernel shares one copy of each in a
//! [`machine`], and inlines only those in which threads meet.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_ir::{Block, FuncId, Function, Inst, Module, Op, SlotData, Span, Type, Value};
use cuda2wasm_opt::{Replacements, instantiate, tidy};

use super::build::{Outcome, replace};
use super::warps::meets_others;
use super::{Obstacle, machine};

/// The most instructions, and words of local memory, that the copies in one kernel may have.
const BUDGET: usize = 1_000_000;
/// Inlining nests blocks no deeper than this, which bounds the recursion of every pass.
const MAX_DEPTH: usize = 256;

/// The functions that `root` reaches, each before its callers.
pub fn reached(root: &Function, module: &Module) -> Result<Vec<FuncId>, Obstacle> {
    let (mut entered, mut left, mut order) = (EntitySet::new(), EntitySet::new(), Vec::new());
    let mut stack = vec![(None, calls(root).into_iter())];
    while let Some((caller, pending)) = stack.last_mut() {
        match pending.next() {
            Some((callee, _)) if entered.insert(callee) => {
                stack.push((Some(callee), calls(&module.functions[callee]).into_iter()));
            }
            Some((callee, span)) if !left.contains(callee) => {
                return Err(Obstacle { reason: Reason::Recursion, span });
            }
            Some(_) => {}
            None => {
                left.extend(*caller);
                order.extend(*caller);
                stack.pop();
            }
        }
    }
    Ok(order)
}

fn calls(function: &Function) -> Vec<(FuncId, Span)> {
    let mut calls = Vec::new();
    function.body.walk(&mut |inst| {
        if let Op::Call(callee) = inst.op {
            calls.push((callee, inst.span));
        }
    });
    calls
}

/// Leaves no call. `reached` is what [`reached`] gave.
pub fn run(function: &mut Function, module: &Module, reached: &[FuncId]) -> Result<(), Obstacle> {
    let mut inliner = Inliner {
        copier: Copier::new(module),
        inlined: EntitySet::new(),
        results: Replacements::default(),
    };
    for &id in reached {
        let meets = |inst: &Inst| meets_others(inst) || inliner.callee(inst).is_some();
        let meets = module.functions[id].body.contains(&meets);
        inliner.inlined.extend(meets.then_some(id));
    }
    let mut body = std::mem::take(&mut function.body);
    inliner.block(function, &mut body, 0)?;
    function.body = body;
    inliner.results.apply(function);
    let has_call = |inst: &Inst| inst.contains(&|inst| matches!(inst.op, Op::Call(_)));
    machine::run(function, &mut inliner.copier, has_call)?;
    join_slots(function);
    tidy(function);
    Ok(())
}

/// Copies functions into a kernel, within a budget.
pub struct Copier<'a> {
    module: &'a Module,
    budget: usize,
}

impl<'a> Copier<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, budget: BUDGET }
    }

    /// Whether a function may fault for its caller's sake, and then has only the call's line.
    pub fn needs_own_line(&self, id: FuncId) -> bool {
        let Function { library, body, types, .. } = &self.module.functions[id];
        *library && body.params.iter().any(|&param| types[param] == Type::Ptr)
    }

    /// The body of a function that is called at `span`.
    pub fn copy(
        &mut self,
        caller: &mut Function,
        id: FuncId,
        args: &[Value],
        span: Span,
    ) -> Result<Block, Obstacle> {
        let callee = &self.module.functions[id];
        let words: usize = callee.slots.values().map(|slot| slot.size as usize / 4).sum();
        let left = self.budget.checked_sub(callee.body.size() + words);
        self.budget = left.ok_or(Obstacle { reason: Reason::Size, span })?;
        Ok(instantiate(caller, callee, args, span))
    }
}

struct Inliner<'a> {
    copier: Copier<'a>,
    inlined: EntitySet<FuncId>,
    results: Replacements,
}

impl Inliner<'_> {
    /// The function that an instruction calls, if that is to be inlined.
    fn callee(&self, inst: &Inst) -> Option<FuncId> {
        if let Op::Call(id) = inst.op { self.inlined.contains(id).then_some(id) } else { None }
    }

    fn block(
        &mut self,
        function: &mut Function,
        block: &mut Block,
        depth: usize,
    ) -> Result<(), Obstacle> {
        let mut pending: Vec<Inst> = block.insts.drain(..).rev().collect();
        while let Some(mut inst) = pending.pop() {
            let Some(id) = self.callee(&inst) else {
                inst.blocks.iter_mut().try_for_each(|it| self.block(function, it, depth + 1))?;
                block.insts.push(inst);
                continue;
            };
            if depth > MAX_DEPTH {
                return Err(Obstacle { reason: Reason::Size, span: inst.span });
            }
            let body = self.copier.copy(function, id, &inst.args, inst.span)?;
            self.results.insert_all(&inst.results, &body.yields);
            pending.extend(body.insts.into_iter().rev());
        }
        Ok(())
    }
}

/// Makes all slots one. Each access through a callee's parameter would otherwise choose among all
/// the slots that any call passes.
fn join_slots(function: &mut Function) {
    let mut whole = SlotData { name: "locals".into(), align: 1, ..SlotData::default() };
    let mut offsets = SecondaryMap::new();
    for (id, slot) in &function.slots {
        offsets[id] = whole.size.next_multiple_of(slot.align);
        (whole.size, whole.align) = (offsets[id] + slot.size, whole.align.max(slot.align));
    }
    function.slots = PrimaryMap::new();
    let whole = function.slots.push(whole);
    replace(function, |b, inst| {
        let Op::SlotAddr(slot) = inst.op else { return Outcome::Kept };
        let args = [b.value(Op::SlotAddr(whole), &[], Type::Ptr), b.constant(offsets[slot] as i32)];
        Outcome::Replaced(Some(b.value(Op::PtrAdd, &args, Type::Ptr)))
    });
}
