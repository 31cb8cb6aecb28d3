//! The device that compiles with NVRTC and runs on NVIDIA's driver. Both are loaded at run time.

mod gpu;
mod nvrtc;
mod program;

use std::sync::Arc;

use cuda2wasm_compiler::{Options, Source};
use cudarc::driver::sys::CUlimit;
pub use nvrtc::{check_nvrtc, compile_with_nvrtc};

use self::gpu::Gpu;
use crate::driver::{Allocation, Driver, Loaded};
use crate::{Backend, Builder, Error, Properties, Result, Statistics, lock};

pub(crate) struct Cuda(Arc<Gpu>);

impl Cuda {
    pub fn new(settings: &Builder) -> Result<Self> {
        let gpu = Gpu::open(settings)?;
        check_nvrtc()?;
        Ok(Self(Arc::new(gpu)))
    }
}

fn unavailable(reason: impl ToString) -> Error {
    Error::Unavailable { backend: Backend::Cuda, reason: reason.to_string() }
}

/// cudarc also loads the libraries of older releases, and panics at a function that they lack.
fn check_version(what: &str, major: i32, minor: i32) -> Result<()> {
    const OLDEST: i32 = 12;
    match major {
        OLDEST.. => Ok(()),
        _ => Err(unavailable(format!(
            "{what} is for CUDA {major}.{minor}, and not {OLDEST} or later"
        ))),
    }
}

impl Driver for Cuda {
    fn properties(&self) -> Properties {
        Properties {
            backend: Backend::Cuda,
            description: format!("{}, sm_{}", self.0.name, self.0.arch),
            threads: None,
            software: false,
            largest_buffer: lock(&self.0.counts).limit,
        }
    }

    fn statistics(&self) -> Statistics {
        let counts = *lock(&self.0.counts);
        Statistics { reserved: counts.in_use, largest_free: counts.limit - counts.in_use, ..counts }
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Allocation>> {
        gpu::allocate(&self.0, bytes)
    }

    fn compile(&self, source: Source, options: &Options) -> Result<Loaded> {
        program::load(&self.0, nvrtc::compile(source, options, self.0.arch)?)
    }

    fn load(&self, _: &[u8]) -> Result<Loaded> {
        Err(Error::NeedsSource(Backend::Cuda))
    }

    fn limit_heap(&self, bytes: u64) -> Result<()> {
        self.0.call(|| self.0.context.set_limit(CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE, bytes as usize))
    }

    fn finish(&self) -> Result<()> {
        self.0.call(cudarc::driver::result::ctx::synchronize)
    }
}
