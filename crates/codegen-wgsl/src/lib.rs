//! The back end from IR to readable WGSL.
//!
//! `legalize` raises a kernel, in one of a few forms, until `print` only prints. What WGSL lacks
//! comes from the library in `support`. [`generate`] gives every form of every kernel, for a host
//! to choose from, and [`standalone`] gives one form as a file for people.

mod explain;
mod fields;
mod form;
mod legalize;
mod print;
mod standalone;
mod stored;
mod support;
mod variable;

use cuda2wasm_ir::layout::GlobalsBlock;
use cuda2wasm_ir::{Diagnostic, Module};

pub use crate::legalize::OffsetScale;
use crate::legalize::{Context, Obstacle, Prepared, without_indirect_calls};
pub use crate::standalone::{Standalone, Variant, standalone};
pub use crate::stored::{Output, generate};

/// What the optimised IR does not say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether a multiplication and an addition may be rounded once, as with `--fmad=true`.
    /// Without that, every quotient is also rounded correctly on every device, at some cost.
    pub contract: bool,
    /// Whether a subnormal `float` may be taken for zero, as with `--use_fast_math`.
    pub flush: bool,
    /// That of the module before it was optimised. The default is always right, but less readable.
    pub offset_scale: OffsetScale,
}

/// Prepares each of a module's kernels in turn.
fn for_each_kernel(
    module: &Module,
    options: &Options,
    mut visit: impl FnMut(Context, Result<Prepared, Obstacle>),
) -> Result<(), Diagnostic> {
    let globals = &GlobalsBlock::new(module)?;
    let direct = without_indirect_calls(module, options.contract)?;
    let module = direct.as_ref().unwrap_or(module);
    for kernel in &module.kernels {
        let context = Context { module, globals, kernel, options };
        visit(context, Prepared::new(context));
    }
    Ok(())
}
