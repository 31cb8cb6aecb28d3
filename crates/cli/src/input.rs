//! The file that a command works on.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};
use cuda2wasm_compiler::{Messages, Options, Source};
use cuda2wasm_runtime::{Backend, Builder, Device, Disk, Kernel};

use crate::{Array, Bindings, Invocation, console};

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

    /// Readies a launch on a back end, or with none on the fastest that takes it, and shows what
    /// the compiler said.
    pub fn bind(
        &self,
        backend: Option<Backend>,
        settings: Builder,
        invocation: &Invocation,
    ) -> Result<Bindings> {
        let gpus = backend.is_none().then(|| settings.gpus());
        let on_gpu = gpus.into_iter().flatten().find_map(|gpu| self.bind_on(&gpu, invocation).ok());
        let bindings = match on_gpu {
            Some(bindings) => bindings,
            None => {
                self.bind_on(&settings.backend(backend.unwrap_or_default()).build()?, invocation)?
            }
        };
        console::messages(bindings.kernel().module().messages());
        bindings.arrays().iter().filter_map(Array::misfit).for_each(|it| console::warning(&it));
        let options = invocation.options();
        let plain = Options { kernels: options.kernels.clone(), ..Options::default() };
        if self.source().is_none() && options != plain {
            console::warning(&format!(
                "{} is already compiled, so compiler flags do nothing",
                self.name
            ));
        }
        Ok(bindings)
    }

    /// Readies a launch on one device.
    pub fn bind_on(&self, device: &Device, invocation: &Invocation) -> Result<Bindings> {
        Bindings::new(&self.kernel(device, invocation)?, &invocation.values)
    }

    /// Compiles or loads the kernel that `invocation` names, and checks its launch.
    fn kernel(&self, device: &Device, invocation: &Invocation) -> Result<Kernel> {
        let kernel = if let Some(source) = self.source() {
            invocation.kernel(&device.compile_with(source, &invocation.options())?)?
        } else {
            let module =
                device.load(&self.bytes).with_context(|| format!("cannot load {}", self.name))?;
            invocation.stored_kernel(&module)?
        };
        kernel.check(invocation.launch()?).map_err(|error| self.explain(error))?;
        Ok(kernel)
    }

    /// Gives a fault or refusal its source line, if this is source. The error stays as the cause.
    pub fn explain(&self, error: cuda2wasm_runtime::Error) -> Error {
        let report = self.source().and_then(|source| match &error {
            cuda2wasm_runtime::Error::Fault(fault) => fault.report(source),
            cuda2wasm_runtime::Error::Refused(refusal) => refusal.report(source),
            _ => None,
        });
        report.into_iter().fold(error.into(), Error::context)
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
