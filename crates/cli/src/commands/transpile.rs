//! `cuda2wasm transpile`

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cuda2wasm_compiler::{Compiled, Messages, Source, Wgsl, WgslVariant, compile, compile_to_wgsl};
use cuda2wasm_runtime::Signature;

use crate::args::{Target, Transpile};
use crate::console;
use crate::destination::Destination;
use crate::input::{Input, no_kernels, templates};

/// What a target makes of a file.
struct Transpiled {
    bytes: Vec<u8>,
    /// A line about each kernel.
    kernels: Vec<String>,
    messages: Messages,
}

pub(crate) fn transpile(args: &Transpile) -> Result<()> {
    ensure!(
        !args.general || args.target == Target::Wgsl,
        "`--general` needs `--target wgsl`: a module carries every form of each shader"
    );
    let input = Input::read(&args.file)?;
    let source = (input.source())
        .with_context(|| format!("{} is a compiled module, and not CUDA", args.file.display()))?;
    let name = Path::new(args.file.file_name().unwrap_or_default());
    let path = args.output.clone().unwrap_or_else(|| name.with_extension(args.target.to_string()));
    let destination = Destination::new(&path, &args.file)?;

    let Transpiled { bytes, kernels, messages } = generate(source, args)?;
    console::messages(&messages);
    if kernels.is_empty() {
        return Err(no_kernels(&args.file, &messages));
    }
    if !messages.skipped_templates.is_empty() {
        console::warning(&format!(
            "templates were left out: {}",
            templates(&messages.skipped_templates)
        ));
    }
    if args.explain {
        console::report(&messages.remarks);
    }
    destination.stage(|file| Ok(file.write_all(&bytes)?))?.commit()?;
    let listing = format!("{} ({} bytes)\n  {}", path.display(), bytes.len(), kernels.join("\n  "));
    if destination.is_stdout() {
        console::tell(&(listing + "\n"));
        return Ok(());
    }
    console::result(&listing)
}

fn generate(source: Source, args: &Transpile) -> Result<Transpiled> {
    let options = &args.flags.options(&args.kernels);
    Ok(match args.target {
        Target::Wasm => {
            let Compiled { wasm, manifest, messages, .. } = compile(source, options)?;
            let kernels = manifest.kernels.iter().map(|kernel| Signature::from(kernel).to_string());
            Transpiled { bytes: wasm, kernels: kernels.collect(), messages }
        }
        Target::Wgsl => {
            let variant = if args.general { WgslVariant::General } else { WgslVariant::Fast };
            let Wgsl { text, entry_points, messages } = compile_to_wgsl(source, options, variant)?;
            let kernels = entry_points
                .iter()
                .map(|(kernel, entry)| format!("{kernel}: entry point `{entry}`"));
            Transpiled { bytes: text.into_bytes(), kernels: kernels.collect(), messages }
        }
    })
}
