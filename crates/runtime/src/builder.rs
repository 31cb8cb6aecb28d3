//! The settings that a device is opened with.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::ThreadPool;

use crate::driver::Driver;
use crate::wasm::{Pool, Wasm};
use crate::{Backend, Device, Error, Output, Result};

/// How hard the wasm device works on a module before it runs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimization {
    /// Source is compiled to run one thread at a time, and the engine does not optimise. A module
    /// is ready sooner, and runs slower.
    None,
    /// Threads run as SIMD lanes.
    #[default]
    Full,
}

/// Settings for a new device.
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(
    not(all(feature = "compiler", feature = "webgpu")),
    expect(dead_code, reason = "some are for a device that is left out")
)]
pub struct Builder {
    backend: Backend,
    threads: Option<usize>,
    pub(crate) output: Output,
    pub(crate) profile: bool,
    pub(crate) index: usize,
    pub(crate) core_webgpu: bool,
    pub(crate) check_accesses: bool,
    pub(crate) pool: Pool,
    pub(crate) optimization: Optimization,
    pub(crate) memory_limit: u64,
    pub(crate) relaxed_simd: bool,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) optimize_reference: bool,
    #[cfg(feature = "compiler")]
    pub(crate) check: Option<crate::Check>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            threads: None,
            output: Output::stdout(),
            profile: false,
            index: 0,
            core_webgpu: false,
            check_accesses: false,
            pool: Pool::default(),
            optimization: Optimization::default(),
            memory_limit: u64::MAX,
            relaxed_simd: true,
            cache: default_cache(),
            optimize_reference: false,
            #[cfg(feature = "compiler")]
            check: None,
        }
    }
}

impl Builder {
    /// The most threads that [`threads`](Self::threads) gives a device.
    pub const MAX_THREADS: usize = 1024;

    /// Chooses the kind of device. The default is [`Backend::Wasm`].
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Chooses among several GPUs of that kind. The default, 0, is likely the fastest.
    pub fn index(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Keeps a [`Profile`](crate::Profile). Each launch and transfer is then waited for, on streams too.
    pub fn profile(self, profile: bool) -> Self {
        Self { profile, ..self }
    }

    /// Holds `webgpu` to what every browser has: WebGPU's default limits and no optional feature.
    pub fn core_webgpu(self, core_webgpu: bool) -> Self {
        Self { core_webgpu, ..self }
    }

    /// Makes `webgpu` use its slowest shaders, in which a stray access never touches a buffer.
    pub fn check_accesses(self, check_accesses: bool) -> Self {
        Self { check_accesses, ..self }
    }

    /// Sets how many threads may run blocks, the caller's included. The default is one a core, or
    /// as many as the given pool has.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Runs blocks and the engine's compiler on this pool, so that the device starts no workers.
    /// A launch never waits for a busy pool: the calling thread does what no other takes.
    pub fn thread_pool(self, pool: Arc<ThreadPool>) -> Self {
        Self { pool: Pool::Given(pool), ..self }
    }

    /// Like [`thread_pool`](Self::thread_pool), with the pool that `rayon::spawn` uses.
    pub fn global_thread_pool(self) -> Self {
        Self { pool: Pool::Global, ..self }
    }

    /// Trades the speed of kernels for that of compiling them.
    pub fn optimization(self, optimization: Optimization) -> Self {
        Self { optimization, ..self }
    }

    /// Lowers the most bytes that allocations may take. A CPU has just under 3.75 GiB.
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

    /// That folder, for compiled code of the caller's own.
    pub fn open_cache(&self) -> crate::Cache {
        crate::Cache::for_callers(self.cache.clone())
    }

    /// Sets where kernels print. The default is standard output.
    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// Makes the reference run optimised IR, to tell the optimiser's faults from a back end's.
    pub fn optimize_reference(self, optimize_reference: bool) -> Self {
        Self { optimize_reference, ..self }
    }

    /// Chooses the reference device, and makes it look for races and memory errors. A launch that
    /// has any fails with [`Error::Findings`].
    #[cfg(feature = "compiler")]
    pub fn check(self, check: crate::Check) -> Self {
        Self { backend: Backend::Reference, check: Some(check), ..self }
    }

    /// Opens the device.
    pub fn build(self) -> Result<Device> {
        let driver: Arc<dyn Driver> = match self.backend {
            Backend::Wasm => Arc::new(Wasm::new(&self)?),
            #[cfg(feature = "compiler")]
            Backend::Reference => Arc::new(crate::reference::Reference::new(&self)?),
            #[cfg(feature = "webgpu")]
            Backend::WebGpu => Arc::new(crate::webgpu::WebGpu::new(&self)?),
            #[cfg(feature = "cuda")]
            Backend::Cuda => Arc::new(crate::cuda::Cuda::new(&self)?),
            #[allow(unreachable_patterns, reason = "unless a feature is off")]
            backend => {
                let feature = match backend {
                    Backend::Reference => "compiler".into(),
                    backend => backend.to_string(),
                };
                let reason = format!("it was built without the cargo feature `{feature}`");
                return Err(Error::Unavailable { backend, reason });
            }
        };
        Ok(Device::new(driver, &self))
    }

    /// Opens each real GPU that this machine has a back end for, likely fastest first.
    pub fn gpus(&self) -> impl Iterator<Item = Device> {
        let open = |backend| self.clone().backend(backend).build().ok();
        let devices = [Backend::Cuda, Backend::WebGpu].into_iter().filter_map(open);
        devices.filter(|device| !device.properties().software)
    }

    pub(crate) fn workers(&self) -> usize {
        self.threads.unwrap_or_else(|| self.pool.threads()).clamp(1, Self::MAX_THREADS)
    }
}

fn default_cache() -> Option<PathBuf> {
    if let Some(folder) = env::var_os("CUDA2WASM_CACHE_DIR") {
        return (!folder.is_empty()).then(|| folder.into());
    }
    let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(caches.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("cuda2wasm"))
}
