//! A place where kernels run.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, fmt, mem, thread};

use cuda2wasm_compiler::{Options, Source};

use crate::driver::{Driver, Running};
use crate::{
    Activity, Buffer, Element, Error, Module, Output, Profile, Result, Stream, lock, reference,
    wasm,
};

/// A kind of device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// SIMD WebAssembly on every core.
    #[default]
    Wasm,
    /// WGSL on Vulkan, Metal or DX12. It needs the cargo feature `webgpu`.
    WebGpu,
    /// NVIDIA's own compiler and driver. It needs source, and the cargo feature `cuda`.
    Cuda,
    /// The interpreter: slow, and simple enough to judge the others by. It needs source.
    Reference,
}

impl Backend {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Wasm, Self::WebGpu, Self::Cuda, Self::Reference];
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Wasm => "wasm",
            Self::WebGpu => "webgpu",
            Self::Cuda => "cuda",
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
    /// On the CPU back ends, the most blocks that run at once.
    pub threads: Option<usize>,
    /// Whether kernels run on the host's cores, as they also do on a software GPU.
    pub software: bool,
    /// The most bytes in one buffer.
    pub largest_buffer: u64,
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
    /// The most that may be in use, or `u64::MAX` if the device does not tell.
    pub limit: u64,
    /// How far the memory has grown, with padding, gaps and the runtime's own records.
    pub reserved: u64,
    /// The longest free stretch.
    pub largest_free: u64,
}

impl Statistics {
    pub(crate) fn check_room(self, size: u64) -> Result<()> {
        if size <= self.limit - self.in_use { Ok(()) } else { Err(self.exhausted(size)) }
    }

    pub(crate) fn exhausted(self, requested: u64) -> Error {
        Error::OutOfMemory { requested, in_use: self.in_use, limit: self.limit }
    }

    pub(crate) fn add(&mut self, size: u64) {
        self.allocations += 1;
        self.in_use += size;
        self.peak = self.peak.max(self.in_use);
    }

    pub(crate) fn remove(&mut self, size: u64) {
        self.allocations -= 1;
        self.in_use -= size;
    }
}

/// Settings for a new device.
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(not(feature = "webgpu"), expect(dead_code, reason = "some are only for GPUs"))]
pub struct Builder {
    backend: Backend,
    output: Output,
    profile: bool,
    pub(crate) index: usize,
    pub(crate) core_webgpu: bool,
    pub(crate) check_accesses: bool,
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

    /// Chooses among several GPUs of that kind. The default, 0, is likely the fastest.
    pub fn index(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Keeps a [`Profile`]. Each launch and transfer is then waited for, on streams too.
    pub fn profile(self, profile: bool) -> Self {
        Self { profile, ..self }
    }

    /// Holds `webgpu` to what every browser has: WebGPU's default limits and no optional feature.
    pub fn core_webgpu(self, core_webgpu: bool) -> Self {
        Self { core_webgpu, ..self }
    }

    /// Makes `webgpu` use its slowest shaders, in which an access outside a buffer is a fault.
    pub fn check_accesses(self, check_accesses: bool) -> Self {
        Self { check_accesses, ..self }
    }

    /// Sets how many threads may run blocks, the caller's included. The default is one a core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, Self::MAX_THREADS), ..self }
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
            #[cfg(feature = "webgpu")]
            Backend::WebGpu => Arc::new(crate::webgpu::WebGpu::new(&self)?),
            #[cfg(feature = "cuda")]
            Backend::Cuda => Arc::new(crate::cuda::Cuda::new(&self)?),
            #[allow(unreachable_patterns, reason = "unless a feature is off")]
            backend => {
                let reason = format!("it was built without the cargo feature `{backend}`");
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
    profile: Option<Arc<Mutex<Profile>>>,
}

impl Device {
    pub(crate) fn new(driver: Arc<dyn Driver>, settings: &Builder) -> Self {
        Self {
            driver,
            output: settings.output.clone(),
            profile: settings.profile.then(Arc::default),
        }
    }

    /// The default settings, to change before opening a device.
    pub fn builder() -> Builder {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Builder {
            backend: Backend::default(),
            output: Output::stdout(),
            profile: false,
            index: 0,
            core_webgpu: false,
            check_accesses: false,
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

    /// Opens the likely fastest WebGPU adapter, which may be a software one.
    pub fn webgpu() -> Result<Self> {
        Self::builder().backend(Backend::WebGpu).build()
    }

    /// Opens the NVIDIA GPU of this number.
    pub fn cuda(index: usize) -> Result<Self> {
        Self::builder().backend(Backend::Cuda).index(index).build()
    }

    /// Opens the first of [`Builder::gpus`], or else the wasm device.
    pub fn auto() -> Result<Self> {
        Self::builder().gpus().next().map_or_else(Self::wasm, Ok)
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

    /// What it has done since the last call. This is empty without [`Builder::profile`].
    pub fn take_profile(&self) -> Profile {
        self.profile.as_ref().map(|profile| mem::take(&mut *lock(profile))).unwrap_or_default()
    }

    /// A new queue of work.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self)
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
        buffer.fill(T::zeroed())?;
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

    pub(crate) fn check_owns(&self, owner: &Self) -> Result<()> {
        if self.is(owner) { Ok(()) } else { Err(Error::OtherDevice) }
    }

    pub(crate) fn is_profiled(&self) -> bool {
        self.profile.is_some()
    }

    pub(crate) fn account(&self, activity: Activity, bytes: usize, time: Duration) {
        if let Some(profile) = &self.profile {
            lock(profile).add(activity, bytes, time);
        }
    }

    /// Starts a copy or fill. With a profile, it also waits for it.
    pub(crate) fn transfer(
        &self,
        activity: Activity,
        bytes: usize,
        start: impl FnOnce() -> Result<()>,
    ) -> Result<Running> {
        let (driver, begun) = (self.driver.clone(), Instant::now());
        start()?;
        if !self.is_profiled() {
            return Ok(Running::until(move || driver.finish().map(|()| None)));
        }
        driver.finish()?;
        self.account(activity, bytes, begun.elapsed());
        Ok(Running::ENDED)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Device").field(&self.properties()).finish()
    }
}
