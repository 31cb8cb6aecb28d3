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
use cuda2wasm_ir::{Diagnostic, Kernel, Module, Order, dispatch, layout};

use crate::assemble::Assembler;
use crate::code::{Code, FuncIndex, Node, Ty};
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

    /// Adds a kernel, with its own copy of each function that it reaches, since the places of
    /// shared variables differ between kernels.
    pub fn compile(&self, assembler: &mut Assembler, kernel: &Kernel) -> Result<(), Diagnostic> {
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
        let segment_type = assembler.signature(&machine::SEGMENT_PARAMS, &[Ty::I32]);
        let entry = |run_block: fn(&mut Code, &Launch, &Plan, u32)| {
            let run = |code: &mut Code, launch: &Launch, _: &[Node]| {
                run_block(code, launch, &plan, segment_type);
            };
            worker::entry(
                assembler,
                kernel,
                &plan.layout,
                |code, _| worker::Company::none(code),
                run,
            )
        };
        let cooperative = match Needs::of(&self.module, kernel.function) {
            Needs { grid_sync: true, .. } => Some(Cooperative::Required),
            _ => plan.may_spin().then_some(Cooperative::Optional),
        };
        let plain = match cooperative {
            Some(Cooperative::Required) => entry(|code, _, _, _| code.trap(Cause::Deadlock)),
            _ => entry(scheduler::run_block),
        };
        let cooperative = cooperative.map(|kind| (kind, entry(resident::run_block)));
        assembler.add_kernel(kernel, plain, &plan.layout, Path::Scalar);
        if let Some((kind, entry)) = cooperative {
            assembler.add_cooperative_entry(kind, entry);
        }
        Ok(())
    }
}
