//! Typed trees to IR.
//!
//! Lowering drives everything before it: starting from the kernels, it asks for the body of each
//! function that it meets, and for the value of each variable.

mod data_type;
mod expr;
pub mod flow;
mod function;
mod kernel;
mod symbols;

use cuda2wasm_ir::Module;

use crate::error::{Error, Result};
use crate::limits;
use crate::sema::context::Cx;
use crate::sema::entity::Function;
use crate::sema::scope::Binding;
use symbols::Symbols;

/// The module of `kernels`, or the errors in everything that they reach. It also has those of
/// `variables` that it can, so that a host may set one that no kernel uses.
pub(crate) fn module<'a>(
    cx: Cx<'a>,
    kernels: &[&'a Function<'a>],
    variables: &[&'a Binding<'a>],
    whole_program: bool,
) -> Result<Module> {
    let mut symbols = Symbols::new(cx);
    let mut errors = Vec::new();
    for &function in kernels {
        match kernel::describe(&mut symbols, function) {
            Ok(kernel) => symbols.module.kernels.push(kernel),
            Err(error) => errors.push(error),
        }
        errors = lower_pending(&mut symbols, errors)?;
    }
    symbols.add_unused(variables, whole_program);
    errors = lower_pending(&mut symbols, errors)?;
    let module = symbols.module;
    errors.extend(
        module.kernels.iter().filter_map(|one| kernel::check_shared_memory(&module, one).err()),
    );
    if errors.is_empty() { Ok(module) } else { Err(Error::all(errors)) }
}

/// Lowers the functions that have been mentioned, and adds to `errors`. Only a limit ends it early.
fn lower_pending(symbols: &mut Symbols, mut errors: Vec<Error>) -> Result<Vec<Error>> {
    while let Some((id, function)) = symbols.next_function() {
        match function::lower(symbols, function) {
            Ok(lowered) => symbols.module.functions[id] = lowered,
            Err(error) => errors.push(symbols.blame_caller(id, error)),
        }
        errors.extend(limits::FAILED_FUNCTIONS.check(errors.len() as u64, function.span).err());
        // Whatever ran into a limit may well have asked for more of the same.
        if errors.last().is_some_and(Error::is_limit) {
            return Err(Error::all(errors));
        }
    }
    Ok(errors)
}
