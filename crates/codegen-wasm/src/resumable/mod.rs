//! The path at width one, which runs whatever the front end accepts.
//!
//! A function that never waits for another thread becomes a plain WebAssembly function (`body`).
//! One that may wait is cut into segments (`segments`, `machine`) and keeps its state in the
//! thread's own stack, so that a small scheduler can run the threads in turn (`scheduler`).

mod body;
mod frame;
mod machine;
mod plan;
mod scheduler;
mod segments;

use std::borrow::Cow;

use cuda2wasm_format::Path;
use cuda2wasm_ir::schedule::Schedule;
use cuda2wasm_ir::{Diagnostic, Kernel, Module, dispatch, layout};

use crate::assemble::Assembler;
use crate::code::{FuncIndex, Ty};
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
        reached.sort_unstable();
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
        let entry = worker::entry(
            assembler,
            kernel,
            &plan.layout,
            |code, _| worker::Company::none(code),
            |code, launch, _| {
                scheduler::run_block(code, launch, &plan, segment_type);
            },
        );
        assembler.add_kernel(kernel, entry, &plan.layout, Path::Scalar);
        Ok(())
    }
}
