//! Runs a block of any size on a workgroup that every device admits.
//!
//! Each invocation takes its threads through the code between two barriers in turn. What a thread
//! keeps across a barrier lies in a small array, with an element for each turn.

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::wgsl::FOLDED_INVOCATIONS;
use cuda2wasm_ir::{
    Access, BarrierKind, BinaryOp, Block, Builder, CompareOp, Function, GlobalId, Inst, MemType,
    Op, Space, Special, Type, Value,
};
use cuda2wasm_opt::threads::{Cell, Phase, Plan, Region, Stage, is_barrier, split};
use cuda2wasm_opt::{Renamer, Replacements};

use super::build::Build;
use super::places::TURNS;
use crate::variable::{Home, Variable, Variables, refer};

pub fn run(function: &mut Function, variables: &mut Variables) {
    let plan =
        if function.body.contains(&is_barrier) { split(function) } else { single_phase(function) };
    let mut cells = SecondaryMap::new();
    for (cell, &ty) in &plan.cells {
        let home = Home::Function(TURNS * stored_as(ty).size());
        cells[cell] = Some(variables.push(Variable::new("kept", home)));
    }
    let mut folder = Folder { plan: &plan, cells, exported: Replacements::default() };
    let b =
        &mut Builder { types: &mut function.types, insts: &mut Vec::new(), span: function.span };
    function.body = folder.region(b, &plan.body);
    if function.body.insts.last().is_some_and(is_barrier) {
        function.body.insts.pop();
    }
    folder.exported.apply(function);
}

fn single_phase(function: &mut Function) -> Plan {
    let mut plan = Plan::default();
    let body = Block { insts: std::mem::take(&mut function.body.insts), ..Block::default() };
    plan.body.stages.push(Stage::Threads(plan.phases.push(Phase { body, ..Phase::default() })));
    plan.body.params = function.body.params.clone();
    plan
}

fn stored_as(ty: Type) -> MemType {
    match ty {
        Type::Bool | Type::I32 => MemType::I32,
        Type::F32 => MemType::F32,
        Type::I64 | Type::Ptr => MemType::I64,
        Type::F64 => MemType::F64,
    }
}

struct Folder<'a> {
    plan: &'a Plan,
    cells: SecondaryMap<Cell, Option<GlobalId>>,
    exported: Replacements,
}

impl Folder<'_> {
    fn region(&mut self, b: &mut Builder, region: &Region) -> Block {
        let block = b.block(|b| {
            region.stages.iter().for_each(|stage| self.stage(b, stage));
            region.yields.clone()
        });
        Block { params: region.params.clone(), ..block }
    }

    /// A plan does not say where its barriers were, so one follows whatever touches memory.
    fn stage(&mut self, b: &mut Builder, stage: &Stage) {
        let barrier = |b: &mut Builder| b.effect(Op::Barrier(BarrierKind::Sync), &[]);
        match stage {
            Stage::Once(inst) => {
                b.insts.push(inst.clone());
                if matches!(inst.op, Op::Load(access) if access.space != Space::Constant) {
                    barrier(b);
                }
            }
            Stage::Threads(id) => {
                let phase = &self.plan.phases[*id];
                match self.phase(b, phase).zip(phase.count) {
                    Some((own, (_, total))) => {
                        b.insts.push(Inst::new(
                            Op::Barrier(BarrierKind::Count),
                            &[own],
                            &[total],
                            b.span,
                        ));
                    }
                    None if phase.body.contains(&|inst| !inst.op.is_pure()) => barrier(b),
                    None => {}
                }
            }
            Stage::Control(header, regions) => {
                let blocks = regions.iter().map(|region| self.region(b, region)).collect();
                b.insts.push(Inst { blocks, ..header.clone() });
            }
            Stage::BreakIf(exit, leaving) => {
                if let Some(id) = leaving {
                    b.when(exit.args[0], |b| _ = self.phase(b, &self.plan.phases[*id]));
                }
                b.insts.push(exit.clone());
            }
        }
    }

    /// Runs a phase for each of this invocation's threads. Gives their count, if it makes one.
    fn phase(&mut self, b: &mut Builder, phase: &Phase) -> Option<Value> {
        b.span = phase.span().unwrap_or(b.span);
        let mut initial = vec![b.special(Special::ThreadRank), b.constant(0)];
        initial.extend(phase.exports.iter().map(|&value| b.value(Op::Undef, &[], b.types[value])));
        let types: Vec<Type> = initial[1..].iter().map(|&value| b.types[value]).collect();
        let threads = b.threads();
        let results = b.repeat(&initial, &types, |b, params| {
            let (rank, mut count) = (params[0], params[1]);
            let done = b.compare(CompareOp::Sle, threads, rank);
            b.effect(Op::BreakIf, &[&[done], &params[1..]].concat());
            let renamer = self.turn(b, phase, rank);
            if let Some((predicate, _)) = phase.count {
                let one = b.resize(renamer.get(predicate), Type::I32);
                count = b.binary(BinaryOp::Add, count, one);
            }
            let next = b.with(BinaryOp::Add, rank, FOLDED_INVOCATIONS.into());
            [next, count]
                .into_iter()
                .chain(phase.exports.iter().map(|&value| renamer.get(value)))
                .collect()
        });
        self.exported.insert_all(&phase.exports, &results[1..]);
        phase.count.map(|_| results[0])
    }

    /// Emits a phase for one thread, with values of its own: several phases may define one value.
    fn turn(&self, b: &mut Builder, phase: &Phase, rank: Value) -> Renamer {
        let turn = b.with(BinaryOp::Ushr, rank, FOLDED_INVOCATIONS.ilog2().into());
        let place = |b: &mut Builder, cell: Cell| {
            let ty = stored_as(self.plan.cells[cell]);
            let offset = b.with(BinaryOp::Shl, turn, ty.size().ilog2().into());
            let variable = refer(b, self.cells[cell].expect("each cell has a variable"));
            (Access { space: Space::Local, ..Access::plain(ty) }, offset, variable)
        };
        let mut renamer = Renamer::default();
        for &(value, cell) in &phase.loads {
            let (access, offset, variable) = place(b, cell);
            let mut loaded = b.value(Op::Load(access), &[offset, variable], access.ty.value_type());
            if b.types[value] == Type::Bool {
                loaded = b.compare_with(CompareOp::Ne, loaded, 0);
            }
            renamer.bind(&[value], &[loaded]);
        }
        let (start, zero) = (b.insts.len(), b.constant(0));
        phase.body.insts.iter().for_each(|inst| renamer.copy(b, inst));
        let mut copied = Block { insts: b.insts.split_off(start), ..Block::default() };
        copied.walk_mut(&mut |inst| {
            if inst.op == Op::Special(Special::ThreadRank) {
                *inst =
                    Inst::new(Op::Binary(BinaryOp::Add), &[rank, zero], &inst.results, inst.span);
            }
        });
        b.insts.append(&mut copied.insts);
        for &(value, cell) in &phase.stores {
            let (access, offset, variable) = place(b, cell);
            let stored = b.resize(renamer.get(value), access.ty.value_type());
            b.effect(Op::Store(access), &[offset, stored, variable]);
        }
        renamer
    }
}
