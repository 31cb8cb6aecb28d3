//! Prints a legalised kernel. Nothing here can fail, or changes what the kernel does.

mod expression;
mod interface;
mod layout;
mod names;
mod source;
mod spelling;
mod statements;

use cuda2wasm_format::wgsl::{Binding, Feature, Size};
use cuda2wasm_ir::{Kernel, SourceMap};
use cuda2wasm_opt::Exprs;

use crate::legalize::Legalized;
use interface::Interface;
pub use names::{Names, Reserved};
use source::Source;
pub use source::printable;

/// A kernel's declarations and entry point, without the support library.
pub struct Printed {
    pub text: String,
    pub entry_point: String,
    /// The items of the library that it names.
    pub needs: Vec<&'static str>,
    pub features: Vec<Feature>,
    pub workgroup_memory: Size,
    /// Each with the name of its variable.
    pub bindings: Vec<(String, Binding)>,
}

/// Whether statements are preceded by the source lines that they come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    Shown,
    Omitted,
}

/// `names` are those of the module that the text will be part of.
pub fn print(
    shader: &Legalized,
    kernel: &Kernel,
    sources: &SourceMap,
    names: &mut Names,
    quotes: Quotes,
) -> Printed {
    let exprs = Exprs::new(&shader.function);
    let entry_point = names.claim(&kernel.name);
    let interface = Interface::new(shader, kernel, &exprs, names);
    let source = Source::new(sources, quotes);
    let (body, mut needs) = statements::print(shader, &exprs, &interface, source, names.clone());
    let text =
        format!("{}\n{}{body}}}\n", interface.declarations(), interface.opening(&entry_point));
    needs.splice(..0, interface.needs());
    Printed {
        text,
        entry_point,
        needs,
        features: interface.features(),
        workgroup_memory: interface.workgroup_memory(),
        bindings: interface.bindings(),
    }
}
