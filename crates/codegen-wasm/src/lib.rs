//! The back end from IR to SIMD WebAssembly.
//!
//! A kernel's threads run as SIMD lanes (`vector`) or, where lanes cannot express it, one at a
//! time (`resumable`). Both paths emit through `code`, inside the loop of `worker`.

mod assemble;
mod code;
mod launch;
mod resumable;
mod scalar;
mod soft_fma;
mod vector;
mod worker;

use std::cell::LazyCell;

use cuda2wasm_format::Manifest;
use cuda2wasm_ir::{Diagnostic, Module, SourceMap};

use crate::assemble::Assembler;
use crate::resumable::{Resumable, polls_between_barriers};

/// Choices that do not change a kernel's result.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Run every kernel at width one.
    pub force_scalar: bool,
}

/// A compiled module.
#[derive(Clone, Debug)]
pub struct Output {
    /// The module, with its manifest and data.
    pub wasm: Vec<u8>,
    /// The manifest that `wasm` holds.
    pub manifest: Manifest,
    /// Which path and which accesses each kernel got, by source line.
    pub remarks: Vec<Diagnostic>,
}

/// Compiles an optimised module.
pub fn generate(
    module: &Module,
    sources: &SourceMap,
    options: &Options,
) -> Result<Output, Diagnostic> {
    let (mut assembler, mut remarks) = (Assembler::new(module)?, Vec::new());
    let width_one = LazyCell::new(|| Resumable::new(module));
    for kernel in &module.kernels {
        if options.force_scalar {
            width_one.compile(&mut assembler, kernel)?;
            continue;
        }
        let mut function = module.functions[kernel.function].clone();
        let in_lanes = match cuda2wasm_opt::threads::prepare(&mut function) {
            Ok(prepared) => vector::compile(&mut assembler, kernel, function, prepared)?,
            Err(obstacle) => Err(obstacle),
        };
        match in_lanes {
            Ok(explanation) => {
                remarks.extend(explanation);
                if module.functions[kernel.function].body.contains(&polls_between_barriers) {
                    width_one.add_cooperative(&mut assembler, kernel)?;
                }
            }
            Err(obstacle) => {
                remarks.push(vector::explain_obstacle(kernel, obstacle));
                width_one.compile(&mut assembler, kernel)?;
            }
        }
    }
    let (wasm, manifest) = assembler.finish(sources)?;
    Ok(Output { wasm, manifest, remarks })
}
