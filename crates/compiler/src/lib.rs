//! The pipeline from CUDA source to a module. It does no I/O: headers come through [`Files`].
//!
//! ```
//! use cuda2wasm_compiler::{Options, Source, compile};
//!
//! let source = Source::new("fill.cu", "__global__ void fill(int* out) { out[threadIdx.x] = 1; }");
//! let compiled = compile(source, &Options::default())?;
//! assert_eq!(compiled.manifest.kernels[0].name, "fill");
//! # Ok::<(), cuda2wasm_compiler::Report>(())
//! ```

mod render;
mod report;
mod stack;

use std::fmt::Display;
use std::sync::Arc;

use cuda2wasm_codegen_wasm as codegen;
use cuda2wasm_codegen_wgsl as wgsl;
pub use cuda2wasm_codegen_wgsl::Variant as WgslVariant;
use cuda2wasm_format::Manifest;
use cuda2wasm_format::wgsl::Shaders;
use cuda2wasm_ir::{Diagnostic, Function, Module, SourceMap, Span};
use cuda2wasm_opt as opt;
use cuda2wasm_parser as parser;
pub use cuda2wasm_parser::preprocess::limits::SOURCE_BYTES as MAX_SOURCE_BYTES;
pub use cuda2wasm_parser::preprocess::{Files, NoFiles, Options as SourceOptions};
pub use report::Report;
pub use stack::on_large_stack;
use wasm_encoder::{CustomSection, Section};

/// The stages that [`Options::dumps`] can name, besides the passes.
const LOWERED: &str = "lowered";
const OPTIMIZED: &str = "optimized";

/// A CUDA file, and where its headers come from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Its path, which diagnostics show and relative `#include`s start from.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a [u8],
    /// Its headers.
    pub files: &'a (dyn Files + Sync),
}

impl<'a> Source<'a> {
    /// A file that includes only bundled headers.
    pub fn new(name: &'a str, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, text: text.as_ref(), files: &NoFiles }
    }

    /// Lets it include other headers.
    #[must_use]
    pub fn with_files(self, files: &'a (dyn Files + Sync)) -> Self {
        Self { files, ..self }
    }
}

/// How to compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// What changes the meaning of the source: `-I`, `-D` and the like.
    pub source: SourceOptions,
    /// The kernels to compile, in C++. With none, every kernel that needs no template arguments.
    pub kernels: Vec<String>,
    /// `--fmad`: whether a multiplication and an addition may be fused.
    pub fmad: bool,
    /// Whether every kernel runs at width one.
    pub force_scalar: bool,
    /// Whether the module carries WGSL shaders, without which it cannot run on WebGPU.
    pub shaders: bool,
    /// Optimiser passes to leave out.
    pub disabled_passes: Vec<String>,
    /// Stages at which to keep the IR as text: `lowered`, `optimized`, or the name of a pass.
    pub dumps: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            source: SourceOptions::default(),
            kernels: Vec::new(),
            fmad: true,
            force_scalar: false,
            shaders: true,
            disabled_passes: Vec::new(),
            dumps: Vec::new(),
        }
    }
}

impl Options {
    fn check_dumps(&self) -> Result<(), Diagnostic> {
        let stages = || [LOWERED, OPTIMIZED].into_iter().chain(opt::pass_names());
        match self.dumps.iter().find(|&dump| stages().all(|stage| stage != dump)) {
            Some(dump) => {
                Err(Diagnostic::error(Span::default(), format!("there is no stage named `{dump}`"))
                    .with_help(format!(
                        "the stages are {}",
                        stages().collect::<Vec<_>>().join(", ")
                    )))
            }
            None => Ok(()),
        }
    }
}

/// What the compiler has to say about source that it accepted.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    /// What the user should know.
    pub warnings: Report,
    /// How each kernel was compiled, by source line.
    pub remarks: Report,
    /// The kernel templates that were left out, as nothing gave them arguments.
    pub skipped_templates: Vec<String>,
    /// The IR that [`Options::dumps`] asked for.
    pub dumps: String,
}

impl Messages {
    fn dump(&mut self, options: &Options, stage: &str, ir: &dyn Display) {
        if options.dumps.iter().any(|wanted| wanted == stage) {
            self.dumps += &format!("// {stage}\n{ir}\n");
        }
    }
}

/// A module, ready to store or load.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// Its bytes.
    pub wasm: Vec<u8>,
    /// The manifest that those bytes hold.
    pub manifest: Manifest,
    /// The shaders that they hold, if [`Options::shaders`] asked for them.
    pub shaders: Option<Shaders>,
    /// Warnings and the like.
    pub messages: Messages,
}

/// A file's kernels as one WGSL module.
#[derive(Clone, Debug)]
pub struct Wgsl {
    /// Its text, whose first comment tells a host what to bind.
    pub text: String,
    /// Each kernel's name, and that of its entry point.
    pub entry_points: Vec<(String, String)>,
    /// Warnings and the like.
    pub messages: Messages,
}

/// A file as IR.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The IR.
    pub module: Module,
    /// What its spans refer to.
    pub sources: Arc<SourceMap>,
    /// Warnings and the like.
    pub messages: Messages,
}

/// Runs the whole pipeline. The error holds every diagnostic, warnings included.
pub fn compile(source: Source, options: &Options) -> Result<Compiled, Report> {
    on_large_stack(|| {
        let (optimized, for_wgsl) = optimized(source, options)?;
        optimized.generate(options, &for_wgsl)
    })
}

/// Like [`compile`], to WGSL alone. Each kernel that WebGPU cannot run is an error.
pub fn compile_to_wgsl(
    source: Source,
    options: &Options,
    variant: WgslVariant,
) -> Result<Wgsl, Report> {
    on_large_stack(|| {
        let (ir, for_wgsl) = optimized(source, options)?;
        let wgsl::Standalone { text, entry_points, remarks } =
            wgsl::standalone(&ir.module, &ir.sources, &for_wgsl, variant)
                .map_err(|errors| ir.failures(errors))?;
        let names = ir.module.kernels.into_iter().map(|kernel| kernel.name);
        let messages = Messages { remarks: Report::new(remarks, ir.sources), ..ir.messages };
        Ok(Wgsl { text, entry_points: names.zip(entry_points).collect(), messages })
    })
}

/// The optimised IR, and what WGSL needs to know of it from before.
fn optimized(source: Source, options: &Options) -> Result<(Lowered, wgsl::Options), Report> {
    let lowered = lower(source, options)?;
    let offset_scale = wgsl::OffsetScale::of(&lowered.module);
    let (contract, flush) = (options.fmad, options.source.fast_math);
    Ok((lowered.optimize(options)?, wgsl::Options { contract, flush, offset_scale }))
}

/// Runs the front end alone.
pub fn lower(source: Source, options: &Options) -> Result<Lowered, Report> {
    options.check_dumps()?;
    on_large_stack(|| {
        let Source { name, text, files } = source;
        Lowered::new(parser::parse(name, text, &options.source, &options.kernels, files), options)
    })
}

/// Like [`lower`], and also gives the kernels as CUDA text without host code, for NVRTC.
pub fn extract(source: Source, options: &Options) -> Result<(Lowered, String), Report> {
    options.check_dumps()?;
    on_large_stack(|| {
        let Source { name, text, files } = source;
        let (parsed, text) =
            parser::parse_and_extract(name, text, &options.source, &options.kernels, files);
        Ok((Lowered::new(parsed, options)?, text))
    })
}

impl Lowered {
    fn new(parsed: parser::Parsed, options: &Options) -> Result<Self, Report> {
        let sources = Arc::new(parsed.sources);
        let warnings = Report::new(parsed.diagnostics, sources.clone());
        if warnings.has_errors() {
            return Err(warnings);
        }
        let skipped_templates = parsed.skipped_templates;
        let mut messages = Messages { warnings, skipped_templates, ..Messages::default() };
        messages.dump(options, LOWERED, &parsed.module);
        Ok(Self { module: parsed.module, sources, messages })
    }

    /// Runs the optimiser.
    pub fn optimize(mut self, options: &Options) -> Result<Self, Report> {
        on_large_stack(move || {
            let disabled_passes = options.disabled_passes.clone();
            let passes = opt::Options { contract: options.fmad, disabled_passes };
            let messages = &mut self.messages;
            let mut observer = |pass: &str, ir: &Function| messages.dump(options, pass, ir);
            opt::optimize_observed(&mut self.module, &passes, &mut observer)
                .map_err(|error| self.failure(error))?;
            self.messages.dump(options, OPTIMIZED, &self.module);
            Ok(self)
        })
    }

    /// The report for an error that a later stage found in this IR.
    pub fn failure(&self, error: Diagnostic) -> Report {
        self.failures(vec![error])
    }

    fn failures(&self, errors: Vec<Diagnostic>) -> Report {
        let warnings = self.messages.warnings.diagnostics().iter().cloned();
        Report::new(warnings.chain(errors).collect(), self.sources.clone())
    }

    fn generate(self, options: &Options, for_wgsl: &wgsl::Options) -> Result<Compiled, Report> {
        let for_wasm = codegen::Options { force_scalar: options.force_scalar };
        let codegen::Output { mut wasm, manifest, mut remarks } =
            codegen::generate(&self.module, &self.sources, &for_wasm)
                .map_err(|error| self.failure(error))?;
        let mut shaders = None;
        if options.shaders {
            let output = wgsl::generate(&self.module, &self.sources, for_wgsl)
                .map_err(|error| self.failure(error))?;
            let json = serde_json::to_vec(&output.shaders).expect("shaders are plain data");
            CustomSection { name: Shaders::SECTION.into(), data: json.into() }.append_to(&mut wasm);
            remarks.extend(output.remarks);
            shaders = Some(output.shaders);
        }
        let messages = Messages { remarks: Report::new(remarks, self.sources), ..self.messages };
        Ok(Compiled { wasm, manifest, shaders, messages })
    }
}
