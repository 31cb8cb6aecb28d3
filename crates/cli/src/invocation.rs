//! A file and a launch, as `run`, `bench` and `validate` take them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use cuda2wasm_compiler::Options;
use cuda2wasm_runtime::{Builder, Device, Dim3, Kernel, Launch, Module};

use crate::flags::{self, CompileFlags, DEBUGGING};
use crate::input::no_kernels;

/// `FILE LAUNCH`: which kernel to launch, in what shape, on what values.
#[derive(Clone, Debug, Parser)]
#[command(about = None, long_about = None)]
#[group(args = ["file", "grid", "block", "kernel"], requires = "file")]
pub struct Invocation {
    /// A CUDA file, or a module that `transpile` wrote
    pub file: PathBuf,
    /// A value for each parameter, and for any __constant__ or __device__ variable
    #[arg(value_name = "PARAM=VALUE")]
    pub values: Vec<String>,
    /// The kernel, such as `scale` or 'reduce<float, 256>'; not needed if there is only one
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of blocks (required)
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = dimensions, allow_negative_numbers = true)]
    grid: Option<Dim3>,
    /// The number of threads in a block (required)
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = dimensions, allow_negative_numbers = true)]
    block: Option<Dim3>,
    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", default_value_t = 0, allow_negative_numbers = true)]
    shared: u32,
    /// Keep every block resident, so that any can wait for any other
    #[arg(long)]
    cooperative: bool,
    /// The most CPU threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = threads, allow_negative_numbers = true)]
    threads: Option<usize>,
    /// Which of several GPUs to use
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    gpu: usize,
    /// Stop a launch that runs for longer than this [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub(crate) timeout: Option<Duration>,
    #[command(flatten)]
    flags: CompileFlags,
    /// Run the module as it is stored, with plain SIMD only
    #[arg(long, help_heading = DEBUGGING)]
    no_relaxed_simd: bool,
    /// On webgpu, use only WebGPU's default limits and no optional feature
    #[arg(long, help_heading = DEBUGGING)]
    core_webgpu: bool,
    /// On webgpu, use the slow shaders in which a stray access never touches a buffer
    #[arg(long, help_heading = DEBUGGING)]
    check_accesses: bool,
}

impl Invocation {
    /// Parses the words that would follow `cuda2wasm run`.
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        let words = std::iter::once("run".into()).chain(words.into_iter().map(Into::into));
        Ok(Self::try_parse_from(flags::respell(words))?)
    }

    /// How to compile the file: only the kernel that was named, if one was.
    pub fn options(&self) -> Options {
        self.flags.options(self.kernel.as_slice())
    }

    /// The settings that it asks of a device.
    pub fn device(&self) -> Builder {
        let builder = Device::builder().relaxed_simd(!self.no_relaxed_simd);
        let builder = builder.index(self.gpu).core_webgpu(self.core_webgpu);
        let builder = builder.check_accesses(self.check_accesses);
        match self.threads {
            Some(threads) => builder.threads(threads),
            None => builder,
        }
    }

    /// Whether it is source and says nothing of a launch, so that the file must have a `main`.
    pub(crate) fn is_program(&self) -> bool {
        let has_launch = self.grid.or(self.block).is_some() || self.kernel.is_some();
        !has_launch && self.values.is_empty() && self.file.extension().is_none_or(|it| it != "wasm")
    }

    /// The shape and time limit.
    pub fn launch(&self) -> Result<Launch> {
        let missing = |flag| format!("a launch needs {flag}, as in `--grid 4 --block 256`");
        let grid = self.grid.with_context(|| missing("--grid"))?;
        let block = self.block.with_context(|| missing("--block"))?;
        let launch = Launch::new(grid, block).with_shared(self.shared).with_timeout(self.timeout);
        Ok(if self.cooperative { launch.cooperative() } else { launch })
    }

    /// The kernel to launch, in a module that was compiled with [`options`](Self::options).
    pub fn kernel(&self, module: &Module) -> Result<Kernel> {
        let mut kernels = module.kernels();
        match &self.kernel {
            // The compiler has read the name as C++, and may spell it in another way.
            Some(name) if kernels.len() != 1 => Ok(module.kernel(name)?),
            _ if kernels.len() > 1 => {
                let names = kernels.map(|kernel| format!("\n  {}", kernel.signature().name));
                bail!(
                    "choose one of the file's kernels with --kernel:{}",
                    names.collect::<String>()
                )
            }
            _ => kernels.next().ok_or_else(|| no_kernels(&self.file, module.messages())),
        }
    }

    /// The kernel to launch, in a module that was compiled earlier.
    pub(crate) fn stored_kernel(&self, module: &Module) -> Result<Kernel> {
        match &self.kernel {
            Some(name) => Ok(module.kernel(name)?),
            None => self.kernel(module),
        }
    }
}

fn dimensions(text: &str) -> Result<Dim3> {
    let mut sizes = [1; 3];
    let mut parts = text.split(',');
    for (size, part) in sizes.iter_mut().zip(parts.by_ref()) {
        *size = part
            .trim()
            .parse()
            .ok()
            .context("expected whole numbers below 2^32, such as 256 or 16,16")?;
    }
    ensure!(parts.next().is_none(), "there are at most three dimensions");
    Ok(sizes.into())
}

pub(crate) fn threads(text: &str) -> Result<usize> {
    (text.parse().ok().filter(|threads| (1..=Builder::MAX_THREADS).contains(threads)))
        .with_context(|| format!("expected a number from 1 to {}", Builder::MAX_THREADS))
}

fn seconds(text: &str) -> Result<Duration> {
    (text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
        .filter(|duration| !duration.is_zero())
        .context("expected a number of seconds above zero")
}
