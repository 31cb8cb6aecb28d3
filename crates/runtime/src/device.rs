//! A place where kernels run.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fmt, thread};

use cuda2wasm_compiler::{Options, Source};

use crate::driver::Driver;
use crate::{Buffer, Element, Module, Output, Result, reference, wasm};

/// A kind of device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// SIMD WebAssembly on every core.
    #[default]
    Wasm,
    /// The interpreter: slow, and simple enough to judge the others by. It needs source.
    Reference,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Wasm => "wasm",
            Self::Reference => "reference",
        })
    }
}

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// Its kind.
    pub backend: Backend,
    /// A few words for people.
    pub description: String,
    /// The most blocks that run at once.
    pub threads: usize,
}

/// How a device's memory is used, in bytes. Buffers and modules' variables count as allocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The number of live allocations.
    pub allocations: u64,
    /// Their size together.
    pub in_use: u64,
    /// The most that was ever in use.
    pub peak: u64,
    /// The most that may be in use.
    pub limit: u64,
    /// How far the memory has grown, with padding, gaps and the runtime's own records.
    pub reserved: u64,
    /// The longest free stretch.
    pub largest_free: u64,
}

/// Settings for a new device.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    backend: Backend,
    output: Output,
    pub(crate) threads: usize,
    pub(crate) memory_limit: u64,
    pub(crate) relaxed_simd: bool,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) optimize_reference: bool,
}

impl Builder {
    /// The most threads that [`threads`](Self::threads) gives a device.
    pub const MAX_THREADS: usize = 1024;

    /// Chooses the kind of device. The default is [`Backend::Wasm`].
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets how many threads may run blocks, the caller's included. The default is one a core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, Self::MAX_THREADS), ..self }
    }

    /// Lowers the most bytes that allocations may take, from just under 3.75 GiB.
    pub fn memory_limit(self, memory_limit: u64) -> Self {
        Self { memory_limit, ..self }
    }

    /// With `false`, runs modules with plain SIMD even where the machine has fused multiply-add.
    pub fn relaxed_simd(self, relaxed_simd: bool) -> Self {
        Self { relaxed_simd, ..self }
    }

    /// Sets the folder that keeps machine code between runs, or with `None` keeps none. Whoever
    /// can write there can run code in this process.
    ///
    /// The default is `$CUDA2WASM_CACHE_DIR`, where an empty value means none, or else `cuda2wasm`
    /// in `$XDG_CACHE_HOME` or `~/.cache`.
    pub fn cache(self, cache: Option<PathBuf>) -> Self {
        Self { cache, ..self }
    }

    /// Sets where kernels print. The default is standard output.
    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Makes the reference run optimised IR, to tell the optimiser's faults from a back end's.
    pub fn optimize_reference(self, optimize_reference: bool) -> Self {
        Self { optimize_reference, ..self }
    }

    /// Opens the device.
    pub fn build(self) -> Result<Device> {
        let driver: Arc<dyn Driver> = match self.backend {
            Backend::Wasm => Arc::new(wasm::Wasm::new(&self)?),
            Backend::Reference => Arc::new(reference::Reference::new(&self)?),
        };
        Ok(Device { driver, output: self.output })
    }
}

fn default_cache() -> Option<PathBuf> {
    if let Some(folder) = env::var_os("CUDA2WASM_CACHE_DIR") {
        return (!folder.is_empty()).then(|| folder.into());
    }
    let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(caches.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("cuda2wasm"))
}

/// A place where kernels run, with memory of its own. A clone is the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) driver: Arc<dyn Driver>,
    pub(crate) output: Output,
}

impl Device {
    /// The default settings, to change before opening a device.
    pub fn builder() -> Builder {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Builder {
            backend: Backend::default(),
            output: Output::stdout(),
            threads: cores.min(Builder::MAX_THREADS),
            memory_limit: u64::MAX,
            relaxed_simd: true,
            cache: default_cache(),
            optimize_reference: false,
        }
    }

    /// Opens a device that runs SIMD WebAssembly on every core.
    pub fn wasm() -> Result<Self> {
        Self::builder().build()
    }

    /// Opens a device that interprets unoptimised IR.
    pub fn reference() -> Result<Self> {
        Self::builder().backend(Backend::Reference).build()
    }

    /// What it is.
    pub fn properties(&self) -> Properties {
        self.driver.properties()
    }

    /// How its memory is used.
    pub fn statistics(&self) -> Statistics {
        self.driver.statistics()
    }

    /// Compiles and loads source that includes only bundled headers.
    pub fn compile(&self, source: &str) -> Result<Module> {
        self.compile_with(Source::new("kernel.cu", source), &Options::default())
    }

    /// Compiles and loads a file. [`Disk`](crate::Disk) lets it include headers.
    pub fn compile_with(&self, source: Source, options: &Options) -> Result<Module> {
        Module::new(self, self.driver.compile(source, options)?)
    }

    /// Loads a module that `cuda2wasm transpile` wrote.
    pub fn load(&self, wasm: &[u8]) -> Result<Module> {
        Module::new(self, self.driver.load(wasm)?)
    }

    /// A buffer of unspecified values, to fill with [`Buffer::write`] or from a kernel.
    pub fn allocate<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::new(self, len)
    }

    /// A buffer of zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(len)?;
        buffer.write(bytemuck::fill_zeroes)?;
        Ok(buffer)
    }

    /// A buffer with a copy of `values`.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(values.len())?;
        buffer.copy_from(values)?;
        Ok(buffer)
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.driver, &other.driver)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Device").field(&self.properties()).finish()
    }
}
