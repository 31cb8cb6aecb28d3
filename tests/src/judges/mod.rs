//! Other people's compilers, which must accept what ours gives them for each kernel file.

mod tint;

use anyhow::{Context, Result};
use cuda2wasm_compiler::{WgslVariant, compile, compile_to_wgsl};
use cuda2wasm_format::wgsl::Shader;

use crate::kernel_file::KernelFile;

/// One such compiler.
pub struct Judge {
    /// The last part of its tests' names.
    pub name: &'static str,
    /// Says what is missing, if it cannot run here.
    pub available: fn() -> Result<()>,
    /// Fails with the compiler's complaint.
    pub check: fn(&KernelFile) -> Result<()>,
}

/// Every judge.
pub fn all() -> Vec<Judge> {
    vec![
        Judge { name: "tint", available: tint::available, check: tint::check },
        #[cfg(feature = "webgpu")]
        Judge { name: "naga", available: || Ok(()), check: naga },
        #[cfg(not(feature = "webgpu"))]
        left_out("naga"),
        #[cfg(not(feature = "cuda"))]
        left_out("nvrtc"),
        #[cfg(feature = "cuda")]
        Judge { name: "nvrtc", available: || Ok(cuda2wasm_runtime::check_nvrtc()?), check: nvrtc },
    ]
}

#[cfg(not(all(feature = "cuda", feature = "webgpu")))]
fn left_out(name: &'static str) -> Judge {
    fn missing() -> Result<()> {
        anyhow::bail!("it needs a cargo feature, which `cargo xtask test` turns on")
    }
    Judge { name, available: missing, check: |_| missing() }
}

/// Calls `check` with each shader of a file and its text, and with what `--target wgsl` writes.
fn each_shader(file: &KernelFile, check: impl Fn(&Shader, &str) -> Result<()>) -> Result<()> {
    for options in file.compilations()? {
        let shaders = compile(file.source(), &options)?.shaders.context("there are no shaders")?;
        for (index, shader) in shaders.kernels.iter().flat_map(|it| it.shaders.iter().enumerate()) {
            check(shader, &shaders.source(shader))
                .with_context(|| format!("shader {index} of `{}`", shader.entry_point))?;
        }
        if shaders.kernels.iter().all(|kernel| kernel.refusal.is_none()) {
            let wgsl = compile_to_wgsl(file.source(), &options, WgslVariant::Fast)?;
            for (kernel, (_, entry_point)) in shaders.kernels.iter().zip(wgsl.entry_points) {
                let core = kernel.shaders.iter().find(|shader| shader.features.is_empty());
                let shader = Shader { entry_point, ..core.context("no shader is core")?.clone() };
                check(&shader, &wgsl.text).context("the WGSL file")?;
            }
        }
    }
    Ok(())
}

#[cfg(feature = "webgpu")]
fn naga(file: &KernelFile) -> Result<()> {
    each_shader(file, |shader, source| {
        cuda2wasm_runtime::validate_wgsl(source, &shader.features).map_err(anyhow::Error::msg)
    })
}

/// Compiles what the `cuda` device would, for the GPU that the file's `-arch` names.
#[cfg(feature = "cuda")]
fn nvrtc(file: &KernelFile) -> Result<()> {
    file.compilations()?.iter().try_for_each(|options| {
        let arch = options.source.arch;
        match (
            cuda2wasm_runtime::compile_with_nvrtc(file.source(), options, arch),
            file.nvrtc_error(),
        ) {
            (Err(error), Some(expected)) if error.to_string().contains(expected) => {}
            (Ok(_), Some(expected)) => anyhow::bail!("NVRTC should fail with `{expected}`"),
            (image, _) => anyhow::ensure!(image?.starts_with(b"\x7fELF"), "NVRTC gave no cubin"),
        }
        Ok(())
    })
}
