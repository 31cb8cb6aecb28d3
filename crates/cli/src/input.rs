//! The file that a command works on.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use cuda2wasm_compiler::{Messages, Source};
use cuda2wasm_runtime::{Device, Disk, Kernel};

use crate::{Invocation, console};

/// Far above any real file. It ends the reading of an endless one.
const MAX_BYTES: u64 = 256 << 20;

/// CUDA source or a stored module.
pub(crate) struct Input {
    name: String,
    bytes: Vec<u8>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        (File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "{name} is larger than {} MiB", MAX_BYTES >> 20);
        Ok(Self { name, bytes })
    }

    /// The file as source, unless it is a module.
    pub fn source(&self) -> Option<Source<'_>> {
        let stored = self.bytes.starts_with(b"\0asm") || self.name.ends_with(".wasm");
        (!stored).then(|| Source::new(&self.name, &self.bytes).with_files(&Disk))
    }

    /// Compiles or loads the kernel that `invocation` names, and checks its launch.
    pub fn kernel(&self, device: &Device, invocation: &Invocation) -> Result<Kernel> {
        let options = invocation.options();
        let kernel = if let Some(source) = self.source() {
            let module = device.compile_with(source, &options)?;
            console::messages(module.messages());
            invocation.kernel(&module)?
        } else {
            let module =
                device.load(&self.bytes).with_context(|| format!("cannot load {}", self.name))?;
            if options
                != (cuda2wasm_compiler::Options {
                    kernels: options.kernels.clone(),
                    ..Default::default()
                })
            {
                console::warning(&format!(
                    "{} is already compiled, so compiler flags do nothing",
                    self.name
                ));
            }
            invocation.stored_kernel(&module)?
        };
        kernel.check(invocation.launch()?)?;
        Ok(kernel)
    }

    /// Gives a kernel's fault its source line, if this is source.
    pub fn explain(&self, error: cuda2wasm_runtime::Error) -> Error {
        match (error, self.source()) {
            (cuda2wasm_runtime::Error::Fault(fault), Some(source)) => {
                fault.report(source).map_or_else(|| Error::new(fault), Error::new)
            }
            (error, _) => error.into(),
        }
    }
}

/// The error for a file that gave no kernel.
pub(crate) fn no_kernels(file: &Path, messages: &Messages) -> Error {
    match &messages.skipped_templates[..] {
        [] => anyhow!("{} has no `__global__` function", file.display()),
        names => anyhow!("every kernel in {} is a template: {}", file.display(), templates(names)),
    }
}

/// How to get at templates that were left out.
pub(crate) fn templates(names: &[String]) -> String {
    format!("give arguments to `{}`, as in --kernel '{}<...>'", names.join("`, `"), names[0])
}
