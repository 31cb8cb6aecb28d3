//! The front end from outside: what it rejects and how, which kernels it picks, and its limits.
//!
//! The values that accepted code computes are checked by the kernel tests.

mod diagnostics;
mod launches;
mod limits;
mod mutations;
mod selection;

use cuda2wasm_ir::{Diagnostic, Severity};
use cuda2wasm_parser::{NoFiles, Options, Parsed};

/// Runs the front end on as large a stack as the compiler gives it.
fn parse(source: &str, kernels: &[&str]) -> Parsed {
    let kernels: Vec<_> = kernels.iter().map(|&name| name.to_owned()).collect();
    let work = || {
        cuda2wasm_parser::parse(
            "test.cu",
            source.as_bytes(),
            &Options::default(),
            &kernels,
            &NoFiles,
        )
    };
    let parsed = std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(512 << 20)
            .spawn_scoped(scope, work)
            .unwrap()
            .join()
            .unwrap()
    });
    cuda2wasm_ir::verify(&parsed.module).unwrap();
    parsed
}

fn errors(parsed: &Parsed) -> Vec<&Diagnostic> {
    parsed.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect()
}
