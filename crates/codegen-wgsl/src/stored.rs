//! The shaders that a module carries.

use cuda2wasm_format::wgsl::{Fault, Feature, KernelShaders, Reason, Refusal, Shader, Shaders};
use cuda2wasm_ir::{Diagnostic, Locator, Module, Op, Order, SourceMap, Space};
use rustc_hash::FxHashMap;

use crate::form::{Doubles, Form, Memory, Threads};
use crate::legalize::{Obstacle, Prepared};
use crate::print::{Names, Quotes, Reserved, print};
use crate::support::Library;
use crate::{Options, explain, for_each_kernel};

/// A kernel with more instructions gets only its fastest and its most general form.
const MAX_SIZE_FOR_EVERY_FORM: usize = 2000;

/// A module's shaders.
#[derive(Clone, Debug)]
pub struct Output {
    /// What the module stores.
    pub shaders: Shaders,
    /// What each kernel has to emulate, or why it has no shader, by source line.
    pub remarks: Vec<Diagnostic>,
}

/// Compiles an optimised module. A kernel that WebGPU cannot run gets a refusal, and is no error.
pub fn generate(
    module: &Module,
    sources: &SourceMap,
    options: &Options,
) -> Result<Output, Diagnostic> {
    let library = &Library::new();
    let reserved = &Reserved::new(library);
    let mut store = Store {
        library,
        reserved,
        sources,
        locator: Locator::new(sources),
        parts: FxHashMap::default(),
    };
    let (mut kernels, mut remarks) = (Vec::new(), Vec::new());
    for_each_kernel(module, options, |context, prepared| match prepared {
        Ok(prepared) => {
            kernels.push(store.kernel(&prepared));
            remarks.extend(explain::costs(&prepared, sources));
        }
        Err(obstacle) => {
            kernels.push(KernelShaders {
                shaders: Vec::new(),
                refusal: Some(store.refusal(obstacle)),
            });
            remarks.push(explain::absence(context.kernel, obstacle));
        }
    })?;
    let mut parts: Vec<_> = store.parts.into_iter().collect();
    parts.order_by_key(|&(_, index)| index);
    let parts = parts.into_iter().map(|(text, _)| text).collect();
    Ok(Output { shaders: Shaders { kernels, parts, files: store.locator.into_files() }, remarks })
}

/// A kernel's forms, the fastest first.
fn forms(kernel: &Prepared) -> Vec<Form> {
    let mut fast = Form::fast(kernel);
    if fast.memory == Memory::Bound {
        fast.memory = Memory::Watched;
    }
    let with = |threads| Form { threads, ..fast };
    let is_small = kernel.source.body.size() <= MAX_SIZE_FOR_EVERY_FORM;
    let forms = [
        kernel.suits_subgroups().then_some(with(Threads::Subgroups)),
        Some(fast),
        (is_small && fast.memory != Memory::Heap).then_some(with(Threads::Folded)),
        Some(Form::GENERAL),
    ];
    let has_doubles = explain::computes_in_double(&kernel.source);
    let has_shorts = kernel.source.body.contains(&|inst| {
        matches!(inst.op, Op::Store(access) if access.ty.size() == 2 && access.space != Space::Local)
    });
    let with_features = |form: Form| {
        let native = has_doubles.then_some(Form { doubles: Doubles::Native, ..form });
        let is_fast = form.threads != Threads::Folded;
        let shorts =
            (has_shorts && is_fast).then(|| Form { shorts: true, ..native.unwrap_or(form) });
        [shorts, native, Some(form)]
    };
    forms.into_iter().flatten().flat_map(with_features).flatten().collect()
}

struct Store<'a> {
    library: &'a Library,
    reserved: &'a Reserved<'a>,
    sources: &'a SourceMap,
    locator: Locator<'a>,
    /// Each piece of text, and its index.
    parts: FxHashMap<String, u32>,
}

impl Store<'_> {
    fn kernel(&mut self, kernel: &Prepared) -> KernelShaders {
        let mut shaders: Vec<Shader> =
            forms(kernel).into_iter().map(|form| self.shader(kernel, form)).collect();
        // A form may have found no use for its feature.
        shaders.dedup();
        let obstacle = explain::first_wide_atomic(&kernel.source)
            .filter(|_| {
                shaders.iter().all(|shader| shader.features.contains(&Feature::WideAtomics))
            })
            .map(|span| Obstacle { reason: Reason::WideAtomics, span });
        KernelShaders { shaders, refusal: obstacle.map(|obstacle| self.refusal(obstacle)) }
    }

    fn shader(&mut self, kernel: &Prepared, form: Form) -> Shader {
        let legal = kernel.legalize(form);
        let names = &mut Names::new(self.reserved);
        let printed = print(&legal, kernel.context.kernel, self.sources, names, Quotes::Omitted);
        let support = self.library.closure(&printed.needs, form.doubles);
        let texts =
            [printed.text].into_iter().chain(support.iter().map(|text| format!("\n{text}\n")));
        let faults = legal.faults.0.into_iter();
        Shader {
            parts: texts.map(|text| self.part(text)).collect(),
            entry_point: printed.entry_point,
            features: printed.features,
            folded: form.threads == Threads::Folded,
            workgroup_memory: printed.workgroup_memory,
            bindings: printed.bindings.into_iter().map(|(_, binding)| binding).collect(),
            faults: faults
                .map(|(span, cause)| Fault { location: self.locator.locate(span), cause })
                .collect(),
        }
    }

    fn part(&mut self, text: String) -> u32 {
        let next = self.parts.len() as u32;
        *self.parts.entry(text).or_insert(next)
    }

    fn refusal(&mut self, Obstacle { reason, span }: Obstacle) -> Refusal {
        Refusal { reason, location: self.locator.locate(span) }
    }
}
