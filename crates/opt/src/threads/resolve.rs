//! Gets each value to the phases that use it: recomputed if it is an index, kept once if it is
//! uniform, and otherwise kept in a cell.

use cranelift_entity::PrimaryMap;
use cuda2wasm_ir::{Function, Inst, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cell, Constants, PhaseId, Plan, Region, Shapes, Stage};

/// The longest chain of instructions that a phase repeats to get one value.
const MAX_RECOMPUTED_DEPTH: u32 = 24;

/// Where a value comes from, unless it is computed once for the block or merged by control flow.
pub(super) enum Home {
    Phase(PhaseId),
    /// Each phase that needs it runs this instruction, which ends a chain of the given length.
    Recomputed(Inst, u32),
    /// It is in the cell of another value.
    SameAs(Value),
}

#[derive(Default)]
pub(super) struct Homes {
    homes: FxHashMap<Value, Home>,
    cells: FxHashMap<Value, Cell>,
}

impl Homes {
    pub fn set(&mut self, value: Value, home: Home) {
        self.homes.insert(value, home);
    }

    /// Whether `value` exists before the `pending` phase has run.
    pub fn is_ready(&self, value: Value, pending: Option<PhaseId>) -> bool {
        !matches!(self.homes.get(&value), Some(&Home::Phase(id)) if Some(id) == pending)
    }

    /// Whether a varying value is kept in a cell when another phase needs it.
    pub fn is_kept(&self, value: Value) -> bool {
        !matches!(self.homes.get(&value), Some(Home::Recomputed(..)))
    }

    /// Takes over `inst` if it only computes an index from the thread's own and uniform values.
    pub fn try_recompute(&mut self, inst: &Inst, kernel: &Function, shapes: &Shapes) -> bool {
        let depth_of = |arg: &Value| match self.homes.get(arg) {
            Some(&Home::Recomputed(_, depth)) => Some(depth),
            _ => shapes.is_uniform(*arg).then_some(0),
        };
        let depth = inst.args.iter().try_fold(1, |depth, arg| Some(depth.max(depth_of(arg)? + 1)));
        let is_index = |value: Value| !kernel.types[value].is_float() && !shapes.is_uniform(value);
        match depth {
            Some(depth @ ..=MAX_RECOMPUTED_DEPTH)
                if inst.op.is_pure() && is_index(inst.result()) =>
            {
                self.set(inst.result(), Home::Recomputed(inst.clone(), depth));
                true
            }
            _ => false,
        }
    }

    pub fn cell(
        &mut self,
        value: Value,
        cells: &mut PrimaryMap<Cell, Type>,
        kernel: &Function,
    ) -> Cell {
        *self.cells.entry(value).or_insert_with(|| cells.push(kernel.types[value]))
    }

    /// Makes each phase of `plan` complete.
    pub fn resolve(self, plan: &mut Plan, kernel: &Function, shapes: &Shapes) {
        let constants = Constants::of(kernel);
        let body = std::mem::take(&mut plan.body);
        let mut resolver =
            Resolver { homes: self, plan, kernel, shapes, exported: FxHashSet::default() };
        for id in resolver.plan.phases.keys() {
            resolver.plan.phases[id].stores.retain(|&(value, _)| !constants.is_undefined(value));
            resolver.complete(id);
        }
        resolver.export_to(&body);
        plan.body = body;
    }
}

struct Resolver<'a> {
    homes: Homes,
    plan: &'a mut Plan,
    kernel: &'a Function,
    shapes: &'a Shapes,
    exported: FxHashSet<Value>,
}

impl Resolver<'_> {
    fn complete(&mut self, id: PhaseId) {
        let insts = std::mem::take(&mut self.plan.phases[id].body.insts);
        let mut available = FxHashSet::default();
        for inst in insts {
            inst.walk(&mut |inner| {
                available.extend(inner.results.iter().copied());
                available.extend(inner.blocks.iter().flat_map(|block| &block.params));
            });
            inst.for_each_use(&mut |value| self.fetch(value, id, &mut available));
            self.plan.phases[id].body.insts.push(inst);
        }
        for value in self.plan.phases[id].outputs().collect::<Vec<_>>() {
            self.fetch(value, id, &mut available);
        }
    }

    fn fetch(&mut self, value: Value, id: PhaseId, available: &mut FxHashSet<Value>) {
        if !available.insert(value) {
            return;
        }
        if let Some(Home::Recomputed(inst, _)) = self.homes.homes.get(&value) {
            let inst = inst.clone();
            inst.args.iter().for_each(|&arg| self.fetch(arg, id, available));
            self.plan.phases[id].body.insts.push(inst);
        } else if self.shapes.is_uniform(value) {
            self.export(value);
        } else {
            let cell = self.kept_in(value);
            self.plan.phases[id].loads.push((value, cell));
        }
    }

    fn kept_in(&mut self, value: Value) -> Cell {
        match self.homes.homes.get(&value) {
            Some(&Home::SameAs(other)) => self.kept_in(other),
            Some(&Home::Phase(source)) if !self.homes.cells.contains_key(&value) => {
                let cell = self.homes.cell(value, &mut self.plan.cells, self.kernel);
                self.plan.phases[source].stores.push((value, cell));
                cell
            }
            _ => self.homes.cell(value, &mut self.plan.cells, self.kernel),
        }
    }

    fn export(&mut self, value: Value) {
        if let Some(&Home::Phase(source)) = self.homes.homes.get(&value)
            && self.exported.insert(value)
        {
            self.plan.phases[source].exports.push(value);
        }
    }

    /// Exports what the block's own stages use.
    fn export_to(&mut self, region: &Region) {
        for stage in &region.stages {
            if let Stage::Once(inst) | Stage::Control(inst, _) | Stage::BreakIf(inst, _) = stage {
                inst.args.iter().for_each(|&arg| self.export(arg));
            }
            if let Stage::Control(_, regions) = stage {
                regions.iter().for_each(|inner| self.export_to(inner));
            }
        }
        region.yields.iter().for_each(|&value| self.export(value));
    }
}
