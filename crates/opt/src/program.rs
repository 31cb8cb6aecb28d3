//! What needs the whole module: inlining, and dropping or resolving calls.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use cuda2wasm_ir::{Block, FuncId, Function, Inst, Module, Op, Order, Slot, Span, Symbol, Value};

use crate::analysis::{Expr, Exprs};
use crate::edit::{Renamer, Replacements};

/// Instructions that inlining may add to one kernel.
const BUDGET: usize = 200_000;
/// Instructions that it may add to all other functions together. They run at width one anyway.
const SHARED_BUDGET: usize = 20_000;
/// Where not everything fits, only callees up to this size are inlined.
const SMALL: usize = 64;
/// Inlining nests blocks no deeper than this, which bounds the recursion of every pass.
const MAX_NESTING: usize = 1200;

/// The functions that kernels and globals reach.
#[derive(Default)]
struct CallGraph {
    /// Callees come before their callers, but for those in `recursive`.
    order: Vec<FuncId>,
    /// A function from each cycle of calls.
    recursive: EntitySet<FuncId>,
}

impl CallGraph {
    fn new(module: &Module) -> Self {
        let mut graph = Self::default();
        let (mut entered, mut left) = (EntitySet::new(), EntitySet::new());
        let mut stack = vec![(None, roots(module).collect::<Vec<_>>())];
        while let Some((caller, callees)) = stack.last_mut() {
            let Some(callee) = callees.pop() else {
                left.extend(*caller);
                graph.order.extend(*caller);
                stack.pop();
                continue;
            };
            if entered.insert(callee) {
                stack.push((Some(callee), named_functions(&module.functions[callee])));
            } else if !left.contains(callee) {
                graph.recursive.insert(callee);
            }
        }
        graph
    }
}

fn roots(module: &Module) -> impl Iterator<Item = FuncId> {
    let relocations = module.globals.values().flat_map(|global| &global.relocations);
    let stored = relocations.filter_map(|relocation| match relocation.target {
        Symbol::Function(id) => Some(id),
        Symbol::Global(_) => None,
    });
    module.kernels.iter().map(|kernel| kernel.function).chain(stored)
}

fn named_functions(function: &Function) -> Vec<FuncId> {
    let mut named = Vec::new();
    function.body.walk(&mut |inst| {
        if let Op::Call(id) | Op::FuncAddr(id) = inst.op {
            named.push(id);
        }
    });
    named
}

/// Drops the functions that nothing reaches, and renumbers the rest.
pub fn drop_unreachable(module: &mut Module) {
    let mut kept = CallGraph::new(module).order;
    if kept.len() == module.functions.len() {
        return;
    }
    kept.order();
    let renumber = |id: &mut FuncId| *id = FuncId::new(kept.partition_point(|kept| kept < id));
    module.functions = kept.iter().map(|&id| std::mem::take(&mut module.functions[id])).collect();
    module.kernels.iter_mut().for_each(|kernel| renumber(&mut kernel.function));
    for relocation in module.globals.values_mut().flat_map(|global| &mut global.relocations) {
        if let Symbol::Function(id) = &mut relocation.target {
            renumber(id);
        }
    }
    for function in module.functions.values_mut() {
        function.body.walk_mut(&mut |inst| {
            if let Op::Call(id) | Op::FuncAddr(id) = &mut inst.op {
                renumber(id);
            }
        });
    }
}

/// Makes a call direct where its pointer is known, and says whether any was.
pub fn resolve_indirect_calls(module: &mut Module) -> bool {
    let signature = |function: &Function, values: [&[Value]; 2]| {
        values.map(|values| values.iter().map(|&v| function.types[v]).collect::<Vec<_>>())
    };
    let mut resolved = false;
    for id in module.functions.keys() {
        if !module.functions[id].body.contains(&|inst| inst.op == Op::CallIndirect) {
            continue;
        }
        let caller = &module.functions[id];
        let (exprs, mut body) = (Exprs::new(caller), caller.body.clone());
        body.walk_mut(&mut |inst| {
            if inst.op == Op::CallIndirect
                && let Expr::FuncAddr(target) = exprs[inst.args[0]]
                && let callee = &module.functions[target]
                && signature(callee, [&callee.body.params, &callee.body.yields])
                    == signature(caller, [&inst.args[1..], &inst.results])
            {
                inst.op = Op::Call(target);
                inst.args.remove(0);
                resolved = true;
            }
        });
        module.functions[id].body = body;
    }
    resolved
}

/// How large a function would be with its calls inlined.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    nesting: usize,
}

/// Inlines every call that is not recursive and fits the budget, and gives the changed functions.
///
/// Each function that stays is expanded from the top down, so no code is copied twice.
pub fn inline_calls(module: &mut Module) -> EntitySet<FuncId> {
    let graph = CallGraph::new(module);
    let mut extents = SecondaryMap::new();
    for &id in graph.order.iter().filter(|&&id| !graph.recursive.contains(id)) {
        extents[id] = Some(measure(&module.functions[id].body, &extents));
    }
    let (mut needed, mut kernels) = (EntitySet::new(), EntitySet::new());
    kernels.extend(module.kernels.iter().map(|kernel| kernel.function));
    needed.extend(roots(module));
    let (mut shared_budget, mut changed) = (SHARED_BUDGET, EntitySet::new());
    for &id in graph.order.iter().rev() {
        if !needed.contains(id) {
            continue;
        }
        let mut own_budget = BUDGET;
        let budget = if kernels.contains(id) { &mut own_budget } else { &mut shared_budget };
        let mut function = std::mem::take(&mut module.functions[id]);
        let mut body = std::mem::take(&mut function.body);
        let mut inliner = Inliner {
            callees: &module.functions,
            extents: &extents,
            largest: if measure(&body, &extents).size <= *budget { BUDGET } else { SMALL },
            budget,
            caller: &mut function,
            results: Replacements::default(),
            changed: false,
        };
        inliner.block(&mut body, 0);
        changed.extend(inliner.changed.then_some(id));
        let results = inliner.results;
        function.body = body;
        results.apply(&mut function);
        needed.extend(named_functions(&function));
        module.functions[id] = function;
    }
    changed
}

fn measure(block: &Block, callees: &SecondaryMap<FuncId, Option<Extent>>) -> Extent {
    let mut total = Extent { size: block.insts.len(), nesting: 0 };
    for inst in &block.insts {
        let nested = inst.blocks.iter().map(|inner| measure(inner, callees));
        let nested = nested.map(|extent| Extent { nesting: extent.nesting + 1, ..extent });
        let callee = if let Op::Call(id) = inst.op { callees[id] } else { None };
        for extent in nested.chain(callee) {
            total.size = total.size.saturating_add(extent.size);
            total.nesting = total.nesting.max(extent.nesting);
        }
    }
    total
}

struct Inliner<'a> {
    callees: &'a PrimaryMap<FuncId, Function>,
    /// Nothing for a recursive function.
    extents: &'a SecondaryMap<FuncId, Option<Extent>>,
    largest: usize,
    budget: &'a mut usize,
    caller: &'a mut Function,
    results: Replacements,
    changed: bool,
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) {
        let mut pending = std::mem::take(&mut block.insts);
        pending.reverse();
        while let Some(mut inst) = pending.pop() {
            if let Op::Call(id) = inst.op
                && let Some(Extent { size, nesting }) = self.extents[id]
                && size <= self.largest.min(*self.budget)
                && depth + nesting <= MAX_NESTING
            {
                pending.extend(self.instantiate(&inst, id).into_iter().rev());
            } else {
                inst.blocks.iter_mut().for_each(|inner| self.block(inner, depth + 1));
                block.insts.push(inst);
            }
        }
    }

    fn instantiate(&mut self, call: &Inst, id: FuncId) -> Vec<Inst> {
        let body = instantiate(self.caller, &self.callees[id], &call.args, call.span);
        self.results.insert_all(&call.results, &body.yields);
        *self.budget -= body.size();
        self.changed = true;
        body.insts
    }
}

/// A copy of a function's body, for a call at `span`, with values and slots of the caller's.
pub fn instantiate(caller: &mut Function, callee: &Function, args: &[Value], span: Span) -> Block {
    let mut body = callee.body.clone();
    let mut renamer = Renamer::default();
    renamer.bind(&std::mem::take(&mut body.params), args);
    renamer.block(&mut body, &mut |old| caller.types.push(callee.types[old]));
    let first_slot = caller.slots.len();
    caller.slots.extend(callee.slots.values().cloned());
    body.walk_mut(&mut |inst| {
        if let Op::SlotAddr(slot) = &mut inst.op {
            *slot = Slot::new(first_slot + slot.index());
        }
        if callee.library {
            inst.span = span;
        }
    });
    body
}
