//! `cuda2wasm transpile`

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cuda2wasm_compiler::{Compiled, compile};
use cuda2wasm_runtime::Signature;

use crate::args::{Target, Transpile};
use crate::console;
use crate::destination::Destination;
use crate::input::{Input, no_kernels, templates};

pub(crate) fn transpile(args: &Transpile) -> Result<()> {
    ensure!(
        args.target == Target::Wasm,
        "the wgsl target is not supported yet: use `--target wasm`"
    );
    let input = Input::read(&args.file)?;
    let source = (input.source())
        .with_context(|| format!("{} is a compiled module, and not CUDA", args.file.display()))?;
    let here = || Path::new(args.file.file_name().unwrap_or_default()).with_extension("wasm");
    let path = args.output.clone().unwrap_or_else(here);
    let destination = Destination::new(&path, &args.file)?;

    let Compiled { wasm, manifest, messages } =
        compile(source, &args.flags.options(&args.kernels))?;
    console::messages(&messages);
    if manifest.kernels.is_empty() {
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
    destination.stage(|file| Ok(file.write_all(&wasm)?))?.commit()?;

    let kernels = manifest.kernels.iter().map(|kernel| format!("\n  {}", Signature::from(kernel)));
    console::result(&format!(
        "{} ({} bytes){}",
        path.display(),
        wasm.len(),
        kernels.collect::<String>()
    ))
}
