//! The front end: CUDA C++ to IR.
//!
//! [`preprocess`] makes tokens, `syntax` indexes them and parses declarations on demand, `sema`
//! works out what those mean, and [`lower`] writes IR for the kernels and all that they reach.
//! Nothing else is parsed, apart from device variables, so host code neither costs time nor causes
//! errors.

#![expect(clippy::mutable_key_type, reason = "entities hash by address, not by their cells")]

mod error;
mod extract;
mod limits;
pub mod lower;
pub mod preprocess;
mod sema;
mod syntax;

use bumpalo::Bump;
use cuda2wasm_ir::{Diagnostic, Module, Severity, SourceMap};

use error::{Error, Result};
use preprocess::Preprocessed;
pub use preprocess::{Files, NoFiles, Options};
use sema::context::{Context, Cx};
use sema::kernels::Selection;
use syntax::Source;
use syntax::ast::{Pos, TokenRange};

/// What the front end makes of one source file.
#[derive(Debug, Default)]
pub struct Parsed {
    /// The kernels and all that they reach. It is empty if there is an error.
    pub module: Module,
    /// The files and macro uses that spans refer to.
    pub sources: SourceMap,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The kernel templates that were left out because no instance of them was found.
    pub skipped_templates: Vec<String>,
}

/// Compiles the kernels of `source`, whose path is `name`, to IR.
///
/// Each of `requested_kernels` is a name, a qualified name or an instance such as
/// `reduce<float, 256>`. With none, it takes every plain kernel, every explicit instantiation,
/// and each instance that host code is seen to use.
pub fn parse(
    name: &str,
    source: &[u8],
    options: &Options,
    requested_kernels: &[String],
    files: &dyn Files,
) -> Parsed {
    run(name, source, options, requested_kernels, files, None)
}

/// Like [`parse`], and also gives those kernels as CUDA text that NVRTC can compile.
pub fn parse_and_extract(
    name: &str,
    source: &[u8],
    options: &Options,
    requested_kernels: &[String],
    files: &dyn Files,
) -> (Parsed, String) {
    let mut text = String::new();
    (run(name, source, options, requested_kernels, files, Some(&mut text)), text)
}

fn run(
    name: &str,
    source: &[u8],
    options: &Options,
    requested_kernels: &[String],
    files: &dyn Files,
    text: Option<&mut String>,
) -> Parsed {
    let mut unit = preprocess::preprocess(name, source, options, requested_kernels, files);
    let mut parsed =
        Parsed { diagnostics: std::mem::take(&mut unit.diagnostics), ..Parsed::default() };
    if parsed.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
        match compile(&mut unit, options, &mut parsed, text) {
            Ok(module) => parsed.module = module,
            Err(error) => parsed.diagnostics.extend(error.into_diagnostics()),
        }
    }
    Parsed { sources: unit.sources, ..parsed }
}

fn compile(
    unit: &mut Preprocessed,
    options: &Options,
    parsed: &mut Parsed,
    text: Option<&mut String>,
) -> Result<Module> {
    for name in sema::variable_names() {
        unit.symbols.intern(name);
    }
    // A requested name stands after the end of the file, where every declaration is visible.
    let (mut requested, end_of_file) = (Vec::new(), unit.tokens.len());
    for snippet in &unit.snippets {
        let start = unit.tokens.len() as Pos;
        unit.tokens.extend(syntax::without_hidden_qualifiers(snippet, &unit.symbols));
        requested.push(TokenRange { start, end: unit.tokens.len() as Pos - 1 });
    }
    let arena = Bump::with_capacity(1 << 19);
    let cx = &Context::new(
        Source { arena: &arena, tokens: &unit.tokens, symbols: &unit.symbols },
        unit,
        end_of_file,
    );
    let mut selection = sema::kernels::select(cx, &requested, options.whole_program)?;
    if text.is_some() {
        // NVRTC is given no host code, and so none of its lambdas.
        selection.kernels.retain(|kernel| !sema::kernels::takes_lambda(kernel));
    }
    let mut lowered =
        lower::module(cx, &selection.kernels, &selection.variables, options.whole_program);
    if lowered.is_err() && !selection.inferred.is_empty() {
        parsed.diagnostics.extend(drop_failing_inferred(cx, &mut selection));
        lowered =
            lower::module(cx, &selection.kernels, &selection.variables, options.whole_program);
    }
    parsed.skipped_templates = selection.skipped_templates();
    match lowered {
        Ok(module) if selection.errors.is_empty() => {
            if let Some(text) = text {
                *text = extract::text(cx, &selection.kernels, &module)?;
            }
            return Ok(module);
        }
        lowered => selection.errors.extend(lowered.err()),
    }
    Err(Error::all(selection.errors))
}

/// Leaves out the inferred instances that do not compile, with a warning for each cause.
fn drop_failing_inferred<'a>(cx: Cx<'a>, selection: &mut Selection<'a>) -> Vec<Diagnostic> {
    let (mut warnings, mut is_exhausted) = (Vec::<Diagnostic>::new(), false);
    selection.kernels.retain(|&kernel| {
        if !selection.inferred.contains(kernel) {
            return true;
        }
        // Once one has run into a limit, each of the others might take as long.
        let outcome = (!is_exhausted).then(|| lower::module(cx, &[kernel], &[], false));
        let Some(Err(error)) = outcome else { return !is_exhausted };
        is_exhausted = error.is_limit();
        if warnings.iter().all(|warning| warning.span != error.span()) {
            let message = format!("`{kernel}` is left out: {}", error.message());
            let warning = Diagnostic::new(Severity::Warning, error.span(), message);
            warnings.push(warning.with_help("ask for it with `--kernel` to see the whole error"));
        }
        false
    });
    warnings
}
