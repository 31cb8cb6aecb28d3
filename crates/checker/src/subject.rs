//! A module that is ready to be checked.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use cuda2wasm_compiler::{Lowered, Report, on_large_stack};
use cuda2wasm_interp::Program;
use cuda2wasm_ir::{FuncId, Module, SourceMap, dispatch};

use crate::roles::{self, Roles};

/// A module that is ready to be checked.
#[derive(Debug)]
pub struct Subject {
    program: Program,
    pub(crate) module: Module,
    pub(crate) sources: Arc<SourceMap>,
    pub(crate) roles: PrimaryMap<FuncId, Roles>,
    /// The library's `malloc` and `free`, if the module has them.
    pub(crate) heap: [Option<FuncId>; 2],
}

impl Subject {
    /// Prepares IR that has not been optimised, and so still has each of its accesses.
    pub fn new(lowered: &Lowered) -> Result<Self, Report> {
        on_large_stack(|| {
            let mut module = dispatch::make_calls_direct(&lowered.module).into_owned();
            let program = Program::new(&module).map_err(|error| lowered.failure(error))?;
            let roles = roles::of_module(&module);
            let heap = ["malloc", "free"].map(|name| {
                let mut functions = module.functions.iter();
                functions.find(|(_, it)| it.library && it.name == name).map(|(id, _)| id)
            });
            // Only names and sizes are needed from here on.
            module.functions.values_mut().for_each(|function| function.body = Default::default());
            Ok(Self { program, module, sources: lowered.sources.clone(), roles, heap })
        })
    }

    /// Its code, and the layout of its variables.
    pub fn program(&self) -> &Program {
        &self.program
    }
}
