//! What a host needs to know of a kernel, and the rules that only kernels have.

use cuda2wasm_format::Param;
use cuda2wasm_ir::{GlobalKind, Kernel, Module, Op};
use rustc_hash::FxHashSet;

use super::data_type;
use super::symbols::Symbols;
use crate::error::{Result, bail};
use crate::limits;
use crate::sema::display::Signature;
use crate::sema::entity::{Function, require_supported};
use crate::sema::{function, kernels, layout};

/// Describes `kernel`, and asks for its body.
pub fn describe<'a>(symbols: &mut Symbols<'a>, kernel: &'a Function<'a>) -> Result<Kernel> {
    let span = kernel.span;
    require_supported(kernel.attributes, span)?;
    if !function::result_type(kernel, span)?.is_void() {
        bail!(span, "a kernel must return `void`");
    }
    if kernel.ty.variadic || kernel.this.is_some() {
        bail!(span, "a kernel cannot be a method or take `...`");
    }
    let id = symbols.definition(kernel, span);
    let (mut params, mut end) = (Vec::<Param>::new(), 0u64);
    for (index, param) in kernel.params.iter().enumerate() {
        let (name, ty, span) = (param.variable.name, param.variable.ty, param.variable.span);
        let layout::Layout { size, align, .. } = layout::of(ty, span)?;
        let offset = end.next_multiple_of(align.into());
        end = offset + u64::from(size);
        limits::PARAMETER_BYTES.check(end, span)?;
        // The elements of a pack share one name.
        let is_unique =
            kernel.params.iter().filter(|other| other.variable.name == name).count() == 1;
        let name = if is_unique && !name.is_empty() { name.into() } else { format!("arg{index}") };
        params.push(Param { name, offset: offset as u32, ty: data_type::of(ty, span)? });
    }
    let mut name = if kernels::is_overloaded(kernel) {
        Signature(kernel).to_string()
    } else {
        kernel.to_string()
    };
    if kernels::takes_lambda(kernel) {
        // Lambdas have no names to tell their instances apart.
        let earlier =
            symbols.module.kernels.iter().filter(|other| other.name.starts_with(&name)).count();
        name += &format!("#{}", earlier + 1);
    }
    Ok(Kernel {
        name,
        function: id,
        params,
        restrict: kernel.params.iter().map(|param| param.restrict).collect(),
        max_threads: kernels::max_threads(kernel)?,
    })
}

/// Checks the total of the `__shared__` variables that a kernel's calls reach.
pub fn check_shared_memory(module: &Module, kernel: &Kernel) -> Result<()> {
    let (mut functions, mut globals) = (FxHashSet::default(), FxHashSet::default());
    let (mut pending, mut bytes) = (vec![kernel.function], 0);
    while let Some(function) = pending.pop() {
        module.functions[function].body.walk(&mut |inst| match inst.op {
            Op::Call(callee) if functions.insert(callee) => pending.push(callee),
            Op::GlobalAddr(id)
                if module.globals[id].kind == GlobalKind::Shared && globals.insert(id) =>
            {
                bytes += u64::from(module.globals[id].size);
            }
            _ => {}
        });
    }
    limits::SHARED_BYTES.check(bytes, module.functions[kernel.function].span)
}
