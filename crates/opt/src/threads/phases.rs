//! Splits a kernel, whose barriers all threads reach together, into what runs once for a block
//! and what runs for each thread.

use cranelift_entity::{PrimaryMap, entity_impl};
use cuda2wasm_ir::{Block, Function, Inst, Op, Order, Span, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lift::is_arithmetic;
use super::resolve::{Home, Homes};
use super::{Shapes, has_barrier};
use crate::analysis::breaks;

/// An array with an element for each thread, which carries a value between phases.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell(u32);
entity_impl!(Cell, "cell");

/// A phase of a plan.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PhaseId(u32);
entity_impl!(PhaseId, "phase");

/// Code without barriers, which every thread finishes before the next stage starts. Any value
/// that it neither defines nor loads is uniform, and comes from an earlier stage.
#[derive(Debug, Default)]
pub struct Phase {
    /// Values that each thread takes from cells, as they were when the phase began.
    pub loads: Vec<(Value, Cell)>,
    /// The code. It has no parameters or yields.
    pub body: Block,
    /// Values that each thread leaves in cells.
    pub stores: Vec<(Value, Cell)>,
    /// Uniform values that later stages use.
    pub exports: Vec<Value>,
    /// A predicate, and the uniform value that is the number of threads for which it holds.
    pub count: Option<(Value, Value)>,
}

/// Stages that run in order. Its parameters and yields are the uniform ones of a [`Block`].
#[derive(Debug, Default)]
pub struct Region {
    /// The uniform values that a loop carries.
    pub params: Vec<Value>,
    /// The stages.
    pub stages: Vec<Stage>,
    /// The uniform values that it gives.
    pub yields: Vec<Value>,
}

/// One thing that a block does. Every value named here is uniform.
#[derive(Debug)]
pub enum Stage {
    /// A pure instruction or a load, done once.
    Once(Inst),
    /// A phase.
    Threads(PhaseId),
    /// An `If` or `Loop` around other stages, with a region for each of its blocks.
    Control(Inst, Vec<Region>),
    /// A `BreakIf`, and the phase that fills the cells of the loop's other results on the way out.
    BreakIf(Inst, Option<PhaseId>),
}

/// A kernel as a block runs it.
#[derive(Debug, Default)]
pub struct Plan {
    /// What the block does. Its parameters are the kernel's.
    pub body: Region,
    /// The phases.
    pub phases: PrimaryMap<PhaseId, Phase>,
    /// The type of each cell's elements.
    pub cells: PrimaryMap<Cell, Type>,
}

/// Plans a kernel that [`prepare`](super::prepare) has rewritten.
pub fn split(kernel: &Function) -> Plan {
    let mut splitter = Splitter {
        kernel,
        shapes: Shapes::across_block(kernel, |_| false),
        plan: Plan::default(),
        homes: Homes::default(),
    };
    let body = splitter.region(&kernel.body, &[], &[]);
    let Splitter { mut plan, homes, shapes, .. } = splitter;
    plan.body = body;
    homes.resolve(&mut plan, kernel, &shapes);
    plan
}

struct Splitter<'a> {
    kernel: &'a Function,
    shapes: Shapes,
    plan: Plan,
    homes: Homes,
}

/// A region being filled, and its last phase while that can still grow.
#[derive(Default)]
struct Draft {
    stages: Vec<Stage>,
    open: Option<OpenPhase>,
}

struct OpenPhase {
    id: PhaseId,
    writes: bool,
    loops: bool,
    involves_warp: bool,
}

impl Draft {
    fn close(&mut self) {
        self.stages.extend(self.open.take().map(|phase| Stage::Threads(phase.id)));
    }
}

impl Splitter<'_> {
    /// `targets` receive the block's yields, and `exits` the values of each `BreakIf`.
    fn region(&mut self, block: &Block, targets: &[Value], exits: &[Value]) -> Region {
        let mut draft = Draft::default();
        let mut assignments = self.assignments(block, targets).into_iter().peekable();
        for (position, inst) in block.insts.iter().enumerate() {
            self.place(&mut draft, inst, block, exits);
            while let Some((_, value, target)) =
                assignments.next_if(|&(earliest, ..)| earliest <= position && draft.open.is_some())
            {
                self.assign(&mut draft, value, target);
            }
        }
        assignments.for_each(|(_, value, target)| self.assign(&mut draft, value, target));
        draft.close();
        Region {
            params: self.uniform_part(&block.params, &block.params),
            stages: draft.stages,
            yields: self.uniform_part(&block.yields, targets),
        }
    }

    /// The yields that go to cells, each with the first position after which it may: a phase that
    /// computes a loop's next value can then overwrite the current one, with no copy.
    fn assignments(&self, block: &Block, targets: &[Value]) -> Vec<(usize, Value, Value)> {
        let (mut defined, mut last_used) = (FxHashMap::default(), FxHashMap::default());
        for (position, inst) in block.insts.iter().enumerate() {
            defined.extend(inst.results.iter().map(|&result| (result, position)));
            inst.for_each_use(&mut |value| _ = last_used.insert(value, position));
        }
        last_used.extend(block.yields.iter().map(|&value| (value, block.insts.len())));
        let last_exit = block.insts.iter().rposition(|inst| inst.op == Op::BreakIf);
        let mut assignments: Vec<_> = (block.yields.iter().zip(targets))
            .filter(|&(_, &target)| !self.shapes.is_uniform(target))
            .map(|(&value, &target)| {
                let earliest = defined.get(&value).max(last_used.get(&target)).copied();
                (earliest.max(last_exit).unwrap_or(0), value, target)
            })
            .collect();
        assignments.order();
        assignments
    }

    fn place(&mut self, draft: &mut Draft, inst: &Inst, block: &Block, exits: &[Value]) {
        match inst.op {
            Op::Barrier(_) => {
                if let [predicate] = inst.args[..] {
                    let id = self.open(draft).id;
                    self.plan.phases[id].count = Some((predicate, inst.result()));
                }
                draft.close();
            }
            Op::BreakIf => {
                draft.close();
                let stage = self.exit(inst, block, exits);
                draft.stages.push(stage);
            }
            _ if has_barrier(inst) => self.control(draft, inst),
            _ if self.runs_once(inst, draft) => draft.stages.push(once(inst)),
            _ if self.homes.try_recompute(inst, self.kernel, &self.shapes) => {}
            _ => self.add_to_phase(draft, inst),
        }
    }

    /// Whether `inst` can be done once, before the open phase.
    fn runs_once(&self, inst: &Inst, draft: &Draft) -> bool {
        let mut movable = match inst.op {
            Op::Load(_) => draft.open.as_ref().is_none_or(|phase| !phase.writes),
            _ => is_arithmetic(inst),
        };
        if movable {
            let pending = draft.open.as_ref().map(|phase| phase.id);
            inst.for_each_use(&mut |arg| {
                movable &= self.shapes.is_uniform(arg) && self.homes.is_ready(arg, pending)
            });
        }
        movable && inst.results.iter().all(|&result| self.shapes.is_uniform(result))
    }

    fn add_to_phase(&mut self, draft: &mut Draft, inst: &Inst) {
        let involves_warp = inst.contains(&|inst| inst.op.involves_warp());
        let loops = inst.contains(&|inst| inst.op == Op::Loop);
        // A loop runs best at a width of its own, and not at a whole warp's.
        if draft.open.as_ref().is_some_and(|phase| match phase.involves_warp {
            true => loops && !involves_warp,
            false => phase.loops && involves_warp,
        }) {
            draft.close();
        }
        let phase = self.open(draft);
        phase.involves_warp |= involves_warp;
        phase.loops |= loops;
        // A trap counts too: the load after an assertion may be one that it guards.
        phase.writes |= inst.contains(&|inst| {
            inst.op.writes_memory() || matches!(inst.op, Op::Trap(_) | Op::Fence | Op::Print)
        });
        inst.results.iter().for_each(|&result| self.homes.set(result, Home::Phase(phase.id)));
        self.plan.phases[phase.id].body.insts.push(inst.clone());
    }

    fn control(&mut self, draft: &mut Draft, inst: &Inst) {
        let (mut args, results) = (inst.args.to_vec(), &inst.results);
        let regions = if inst.op == Op::Loop {
            let body = &inst.blocks[0];
            for (&value, &param) in inst.args.iter().zip(&body.params) {
                self.assign(draft, value, param);
            }
            args = self.uniform_part(&args, &body.params);
            draft.close();
            vec![self.region(body, &body.params, results)]
        } else {
            draft.close();
            inst.blocks.iter().map(|arm| self.region(arm, results, &[])).collect()
        };
        let header = Inst::new(inst.op, &args, &self.uniform_part(results, results), inst.span);
        draft.stages.push(Stage::Control(header, regions));
    }

    fn exit(&mut self, inst: &Inst, body: &Block, results: &[Value]) -> Stage {
        // With one exit, the loop leaves its own cells as they are, so a result can stay in one.
        let mut own = FxHashSet::<Value>::default();
        if breaks(body).nth(1).is_none() {
            own.extend(body.params.iter().chain(body.insts.iter().flat_map(|inst| &inst.results)));
        }
        let mut leaving = Draft::default();
        for (&value, &result) in inst.args[1..].iter().zip(results) {
            if own.contains(&value) && !self.shapes.is_uniform(value) && self.homes.is_kept(value) {
                self.homes.set(result, Home::SameAs(value));
            } else {
                self.assign(&mut leaving, value, result);
            }
        }
        let args = [&inst.args[..1], &self.uniform_part(&inst.args[1..], results)].concat();
        let phase = leaving.open.map(|phase| phase.id);
        Stage::BreakIf(Inst::new(Op::BreakIf, &args, &[], inst.span), phase)
    }

    /// If `target` varies, has the open phase leave `value` in its cell.
    fn assign(&mut self, draft: &mut Draft, value: Value, target: Value) {
        if !self.shapes.is_uniform(target) {
            let cell = self.homes.cell(target, &mut self.plan.cells, self.kernel);
            let id = self.open(draft).id;
            self.plan.phases[id].stores.push((value, cell));
        }
    }

    fn open<'d>(&mut self, draft: &'d mut Draft) -> &'d mut OpenPhase {
        draft.open.get_or_insert_with(|| OpenPhase {
            id: self.plan.phases.push(Phase::default()),
            writes: false,
            loops: false,
            involves_warp: false,
        })
    }

    /// Those of `values` whose counterparts in `targets` are uniform.
    fn uniform_part(&self, values: &[Value], targets: &[Value]) -> Vec<Value> {
        let pairs = values.iter().zip(targets);
        pairs.filter(|&(_, &target)| self.shapes.is_uniform(target)).map(|(&v, _)| v).collect()
    }
}

/// The stage for a uniform load, or for uniform arithmetic.
fn once(inst: &Inst) -> Stage {
    if inst.blocks.is_empty() {
        return Stage::Once(inst.clone());
    }
    let region = |arm: &Block| Region {
        params: Vec::new(),
        stages: arm.insts.iter().map(once).collect(),
        yields: arm.yields.clone(),
    };
    Stage::Control(
        Inst::new(inst.op, &inst.args, &inst.results, inst.span),
        inst.blocks.iter().map(region).collect(),
    )
}

impl Phase {
    /// The values that it must have computed when it ends.
    pub fn outputs(&self) -> impl Iterator<Item = Value> {
        let stored = self.stores.iter().map(|&(value, _)| value);
        stored.chain(self.exports.iter().copied()).chain(self.count.map(|(predicate, _)| predicate))
    }

    /// Where it starts in the source, unless it only copies.
    pub fn span(&self) -> Option<Span> {
        self.body.insts.iter().find(|inst| !inst.op.is_pure()).map(|inst| inst.span)
    }
}
