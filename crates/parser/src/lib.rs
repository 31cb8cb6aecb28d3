//! The front end: CUDA C++ to IR.

pub mod lower;
pub mod preprocess;

use cuda2wasm_ir::{Diagnostic, Module, SourceMap};

pub use preprocess::{Files, NoFiles, Options};

/// What the front end makes of one source file.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The kernels and all that they reach. It is empty if there is an error.
    pub module: Module,
    /// The files and macro uses that spans refer to.
    pub sources: SourceMap,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The kernel templates that were left out because the file spells out no instance of them.
    pub skipped_templates: Vec<String>,
}

/// Compiles the kernels of `source`, whose path is `name`, to IR.
///
/// Each of `requested_kernels` is a name, a qualified name or an instance such as
/// `reduce<float, 256>`. With none, it takes every plain kernel, every explicit instantiation,
/// and each instance that a launch spells out.
pub fn parse(
    name: &str,
    source: &[u8],
    options: &Options,
    requested_kernels: &[String],
    files: &dyn Files,
) -> Parsed {
    let unit = preprocess::preprocess(name, source, options, requested_kernels, files);
    Parsed { sources: unit.sources, diagnostics: unit.diagnostics, ..Parsed::default() }
}
