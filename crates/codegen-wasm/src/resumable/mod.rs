//! The path at width one, which runs whatever the front end accepts.
//!
//! A function that never waits for another thread becomes a plain WebAssembly function (`body`).
//! One that may wait is cut into segments (`segments`, `machine`) and keeps its state in the
//! thread's own stack, so that a small scheduler can run the threads in turn (`scheduler`).

mod body;
mod frame;
mod machine;
mod plan;
mod resident;
mod scheduler;
mod segments;

use std::borrow::Cow;

use cuda2wasm_format::{Cause, Cooperative, Path};
use cuda2wasm_ir::layout::Needs;
use cuda2wasm_ir::schedule::Schedule;
use cuda2wasm_ir::{Diagnostic, Inst, Kernel, Module, Op, Order, Space, dispatch, layout};
use cuda2wasm_opt::threads::has_barrier;

use crate::assemble::Assembler;
use crate::code::{Body, Code, FuncIndex, Ty};
use crate::launch::Launch;
use crate::worker;
use plan::Plan;

/// A module that is ready for this path.
pub struct Resumable<'a> {
    module: Cow<'a, Module>,
    schedule: Schedule,
}

impl<'a> Resumable<'a> {
    pub fn new(module: &'a Module) -> Self {
        let module = dispatch::make_calls_direct(module);
        Self { schedule: Schedule::new(&module), module }
    }

    /// Adds a kernel.
    pub fn compile(&self, assembler: &mut Assembler, kernel: &Kernel) -> Result<(), Diagnostic> {
        let plan = self.define_functions(assembler, kernel)?;
        let cooperative = match Needs::of(&self.module, kernel.function) {
            Needs { grid_sync: true, .. } => Some(Cooperative::Required),
            _ => plan.may_spin().then_some(Cooperative::Optional),
        };
        let plain = match cooperative {
            Some(Cooperative::Required) => {
                entry(assembler, &plan, |code, _, _, _| code.trap(Cause::Deadlock))
            }
            _ => entry(assembler, &plan, scheduler::run_block),
        };
        assembler.add_kernel(kernel, plain, &plan.layout, Path::Scalar);
        if let Some(kind) = cooperative {
            let resident = entry(assembler, &plan, resident::run_block);
            assembler.add_cooperative_entry(kind, resident, &plan.layout);
        }
        Ok(())
    }

    /// Lets the kernel that was added last, as lanes, be launched with every block resident.
    pub fn add_cooperative(
        &self,
        assembler: &mut Assembler,
        kernel: &Kernel,
    ) -> Result<(), Diagnostic> {
        let function = &self.module.functions[kernel.function];
        let turns = self.schedule.turns(function);
        if function.body.contains(&|inst| turns.at_end_of(inst) && polls_between_barriers(inst)) {
            let plan = self.define_functions(assembler, kernel)?;
            let resident = entry(assembler, &plan, resident::run_block);
            assembler.add_cooperative_entry(Cooperative::Optional, resident, &plan.layout);
        }
        Ok(())
    }

    /// Gives a kernel its own copy of each function that it reaches, since the places of shared
    /// variables differ between kernels.
    fn define_functions<'p>(
        &'p self,
        assembler: &mut Assembler,
        kernel: &'p Kernel,
    ) -> Result<Plan<'p>, Diagnostic> {
        let mut reached = layout::reached_functions(&self.module, kernel.function);
        // The order of segments in the table is the order of turns.
        reached.order();
        let plan = Plan::new(&self.module, &self.schedule, kernel, &reached, assembler)?;
        for id in reached {
            let planned = &plan.functions[&id];
            let bodies = match &planned.machine {
                None => {
                    vec![body::plain_function(assembler, &plan, planned, id == kernel.function)]
                }
                Some(machine) => (0..machine.segments.len())
                    .map(|id| machine::segment(assembler, &plan, planned, machine, id))
                    .collect(),
            };
            for (index, body) in (planned.index.0..).zip(bodies) {
                assembler.define(FuncIndex(index), body, planned.function.span);
            }
        }
        Ok(plan)
    }
}

/// Whether it is a loop in which a whole block may wait for another, which lanes can do only for
/// a block that is running.
pub fn polls_between_barriers(inst: &Inst) -> bool {
    let is_global = |space| matches!(space, Space::Global | Space::Generic);
    let polls = |inner: &Inst| match inner.op {
        Op::Load(access) => access.volatile && is_global(access.space),
        Op::Atomic(_, space) => is_global(space),
        op => op == Op::Fence,
    };
    inst.op == Op::Loop && has_barrier(inst) && inst.contains(&polls)
}

fn entry(
    assembler: &mut Assembler,
    plan: &Plan,
    run_block: fn(&mut Code, &Launch, &Plan, u32),
) -> Body {
    let segment_type = assembler.signature(&machine::SEGMENT_PARAMS, &[Ty::I32]);
    let alone = |code: &mut Code, _: &Launch| worker::Company::none(code);
    worker::entry(assembler, plan.kernel, &plan.layout, alone, |code, launch, _| {
        run_block(code, launch, plan, segment_type);
    })
}
