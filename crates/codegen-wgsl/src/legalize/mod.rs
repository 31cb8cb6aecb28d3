//! Raises optimised IR, in small passes, until each instruction has a spelling in WGSL.

mod arguments;
mod arms;
mod batches;
mod bounds;
mod build;
mod callees;
mod calls;
mod elements;
mod fold;
mod grains;
mod indices;
mod machine;
mod nesting;
mod objects;
mod obstacles;
mod places;
mod pointers;
mod ranks;
mod reports;
mod shield;
mod strays;
mod subnormals;
mod uniformity;
mod warps;
mod words;

use std::borrow::Cow;
use std::iter;

use cuda2wasm_format::Cause;
use cuda2wasm_format::wgsl::Reason;
use cuda2wasm_ir::layout::GlobalsBlock;
use cuda2wasm_ir::{Builder, Function, Kernel, Module, Span, Value};
use cuda2wasm_opt::tidy;

use crate::Options;
use crate::form::{Doubles, Form, Memory, Threads};
use crate::variable::Variables;
pub use calls::without_indirect_calls;
pub use indices::OffsetScale;
use objects::Objects;
use places::Places;

/// Something in a kernel that WebGPU cannot do.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub reason: Reason,
    pub span: Span,
}

/// What a kernel is compiled in.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub globals: &'a GlobalsBlock,
    pub kernel: &'a Kernel,
    pub options: &'a Options,
}

/// The ways in which a shader can fail.
#[derive(Clone, Default)]
pub struct Faults(pub Vec<(Span, Cause)>);

impl Faults {
    /// The number by which the code being built reports a fault at its own line.
    fn site(&mut self, b: &mut Builder, cause: Cause) -> Value {
        let fault = (b.span, cause);
        if self.0.last() != Some(&fault) {
            self.0.push(fault);
        }
        b.constant(self.0.len() as i32 - 1)
    }
}

/// A kernel after the passes that all of its forms share.
pub struct Prepared<'a> {
    pub context: Context<'a>,
    /// The kernel as the optimiser left it, with whatever it still called.
    pub source: Cow<'a, Function>,
    function: Function,
    faults: Faults,
    /// Where it first follows a pointer that no binding accounts for.
    pub untraced: Option<Span>,
}

/// A kernel that the printer can print. Only [`Prepared::legalize`] makes one.
///
/// It has no pointers, and calls only [routines](crate::support::Routine). Its one parameter is the
/// rank of its workgroup in the dispatch.
pub struct Legalized {
    pub form: Form,
    pub function: Function,
    pub variables: Variables,
    pub faults: Faults,
}

impl<'a> Prepared<'a> {
    pub fn new(context: Context<'a>) -> Result<Self, Obstacle> {
        let module = context.module;
        let mut source = Cow::Borrowed(&module.functions[context.kernel.function]);
        let reached = callees::reached(&source, module)?;
        let functions = reached.iter().map(|&id| &module.functions[id]);
        obstacles::find(iter::once(&*source).chain(functions), module)?;
        if !reached.is_empty() {
            callees::run(source.to_mut(), module, &reached)?;
        }
        let (mut function, mut faults) = (Function::clone(&source), Faults::default());
        arguments::run(&mut function, context.kernel);
        arms::run(&mut function, &mut faults);
        nesting::run(&mut function, module)?;
        reports::run(&mut function, module, &mut faults);
        let untraced = Objects::new(&function, module).first_untraced(&function);
        Ok(Self { context, source, function, faults, untraced })
    }

    /// Whether subgroups can do its warp operations, and it has any.
    pub fn suits_subgroups(&self) -> bool {
        warps::suit_subgroups(&self.function)
    }

    pub fn legalize(&self, form: Form) -> Legalized {
        let (mut function, mut faults) = (self.function.clone(), self.faults.clone());
        warps::run(&mut function, form.threads);
        if form.threads != Threads::Direct {
            ranks::run(&mut function);
        }
        let objects = Objects::new(&function, self.context.module);
        let places = Places::new(&function, &objects, self.context, form);
        let mut variables = pointers::run(&mut function, &objects, places, &mut faults);
        if form.threads == Threads::Folded {
            fold::run(&mut function, &mut variables);
        }
        elements::choose(&function, &mut variables, form.shorts);
        words::run(&mut function, &variables, &mut faults);
        let Options { contract, flush, offset_scale } = *self.context.options;
        indices::run(&mut function, offset_scale);
        tidy(&mut function);
        if form.memory != Memory::Bound {
            strays::watch(&mut function, &variables, &mut faults);
        }
        bounds::run(&mut function, &variables);
        if form.doubles == Doubles::Software {
            batches::run(&mut function);
        }
        shield::run(&mut function, contract, form.doubles);
        if !contract {
            subnormals::divide_exactly(&mut function, form.doubles);
        }
        subnormals::run(&mut function, form.doubles, flush);
        strays::report(&mut function);
        uniformity::run(&mut function);
        Legalized { form, function, variables, faults }
    }
}
