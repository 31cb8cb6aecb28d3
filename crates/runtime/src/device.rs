//! A place where kernels run.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, mem};

#[cfg(feature = "compiler")]
use cuda2wasm_compiler::{Options, Source};

use crate::driver::{Driver, Running};
use crate::heap::Heap;
use crate::{
    Activity, Buffer, Builder, Element, Error, Module, Output, Profile, Result, Stream, lock,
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

/// A place where kernels run, with memory of its own. A clone is the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) driver: Arc<dyn Driver>,
    pub(crate) output: Output,
    pub(crate) heap: Arc<Mutex<Heap>>,
    profile: Option<Arc<Mutex<Profile>>>,
    #[cfg(feature = "compiler")]
    optimization: crate::Optimization,
}

impl Device {
    pub(crate) fn new(driver: Arc<dyn Driver>, settings: &Builder) -> Self {
        Self {
            driver,
            output: settings.output.clone(),
            heap: Arc::default(),
            profile: settings.profile.then(Arc::default),
            #[cfg(feature = "compiler")]
            optimization: settings.optimization,
        }
    }

    /// The default settings, to change before opening a device.
    pub fn builder() -> Builder {
        Builder::default()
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

    /// The bytes in the heap from which kernels `malloc`. The default is 8 MiB.
    pub fn heap_size(&self) -> u64 {
        lock(&self.heap).size()
    }

    /// Changes that, which is possible only until a kernel that uses the heap is launched.
    pub fn set_heap_size(&self, bytes: u64) -> Result<()> {
        lock(&self.heap).resize(bytes, &*self.driver)
    }

    /// A new queue of work.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self)
    }

    /// Compiles and loads source that includes only bundled headers.
    #[cfg(feature = "compiler")]
    pub fn compile(&self, source: &str) -> Result<Module> {
        self.compile_with(Source::new("kernel.cu", source), &Options::default())
    }

    /// Compiles and loads a file. [`Disk`](crate::Disk) lets it include headers.
    #[cfg(feature = "compiler")]
    pub fn compile_with(&self, source: Source, options: &Options) -> Result<Module> {
        let force_scalar = options.force_scalar || self.optimization == crate::Optimization::None;
        Module::new(
            self,
            self.driver.compile(source, &Options { force_scalar, ..options.clone() })?,
        )
    }

    /// Loads a module that `cuda2wasm transpile` wrote.
    pub fn load(&self, wasm: &[u8]) -> Result<Module> {
        Module::new(self, self.driver.load(wasm)?)
    }

    /// A buffer of unspecified values, to fill with [`write`](crate::Slice::write) or from a kernel.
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

    pub(crate) fn check_owns(&self, owner: &Self) -> Result<()> {
        if self == owner { Ok(()) } else { Err(Error::OtherDevice) }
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

/// Whether the two are the same device, and so can use each other's buffers.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.driver, &other.driver)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Device").field(&self.properties()).finish()
    }
}
