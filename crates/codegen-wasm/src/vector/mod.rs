//! The vector path: a block's threads run as SIMD lanes.
//!
//! `block` emits what a block does once. For each phase, `sweep` loops over the threads a step at
//! a time, in the versions that `strategy` chooses, and `step` emits the phase's code for the
//! lanes of one step through `simd`.

mod block;
mod branch;
mod explain;
mod loops;
mod simd;
mod step;
mod storage;
mod strategy;
mod sweep;
mod version;

use cuda2wasm_format::Path;
use cuda2wasm_ir::{Diagnostic, Function, Kernel};
use cuda2wasm_opt::threads::{Constants, Plan};

use crate::assemble::Assembler;
use crate::launch::FrameLayout;
use crate::worker;
pub use explain::explain_obstacle;
use storage::Storage;

/// What every part of one kernel's code is emitted from.
struct Source<'a> {
    function: &'a Function,
    constants: Constants,
    plan: &'a Plan,
    storage: Storage,
}

/// Adds a kernel to the module, and says how its lines will run.
pub fn compile(
    assembler: &mut Assembler,
    kernel: &Kernel,
    function: &Function,
    plan: &Plan,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let storage = Storage::new(function, plan)?;
    let layout =
        FrameLayout::new(assembler.module, &[kernel.function], storage.fixed, storage.per_thread)?;
    let source = Source { function, constants: Constants::of(function), plan, storage };
    let entry = worker::entry(assembler, kernel, &layout, |code, launch, args| {
        block::emit(code, launch, &source, args);
    });
    assembler.add_kernel(kernel, entry, &layout, Path::Vector);
    Ok(explain::explain(kernel, &source))
}
