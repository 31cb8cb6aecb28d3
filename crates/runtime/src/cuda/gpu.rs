//! A CUDA context and its memory. All work goes to the default stream, which keeps it in order.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use cudarc::driver::sys::{self, CUdeviceptr, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};

use super::{check_version, unavailable};
use crate::driver::Allocation;
use crate::remote::{Remote, Storage};
use crate::{Builder, Error, Result, Statistics, lock};

pub(super) struct Gpu {
    pub context: Arc<CudaContext>,
    pub name: String,
    /// Its compute capability, such as 80.
    pub arch: u32,
    pub counts: Mutex<Statistics>,
    /// Why no more calls can be made.
    lost: OnceLock<String>,
}

impl Gpu {
    pub fn open(settings: &Builder) -> Result<Self> {
        // SAFETY: this loads NVIDIA's library, which every other call would, and with a panic.
        if !unsafe { sys::is_culib_present() } {
            return Err(unavailable("NVIDIA's driver library (libcuda) was not found"));
        }
        let failed = |error| unavailable(describe(error));
        let mut version = 0;
        // SAFETY: it writes one number.
        unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(failed)?;
        check_version("NVIDIA's driver", version / 1000, version % 1000 / 10)?;
        let count = CudaContext::device_count().map_err(failed)?;
        if settings.index >= count as usize {
            return Err(unavailable(format!(
                "there is no GPU {}, as there are {count}",
                settings.index
            )));
        }
        let context = CudaContext::new(settings.index).map_err(failed)?;
        let (major, minor) = context.compute_capability().map_err(failed)?;
        let (_, total) = result::mem_get_info().map_err(failed)?;
        let limit = settings.memory_limit.min(total as u64);
        Ok(Self {
            name: context.name().map_err(failed)?,
            arch: (10 * major + minor) as u32,
            counts: Mutex::new(Statistics { limit, ..Statistics::default() }),
            lost: OnceLock::new(),
            context,
        })
    }

    /// Makes a call to the driver in this context.
    pub fn call<R>(&self, call: impl FnOnce() -> Result<R, DriverError>) -> Result<R> {
        if let Some(reason) = self.lost.get() {
            return Err(Error::Lost(reason.clone()));
        }
        self.context.bind_to_thread().and_then(|()| call()).map_err(|error| {
            // The error of a kernel's fault stays, and every later call gives it too.
            match result::ctx::synchronize() {
                Ok(()) => Error::Device(describe(error)),
                Err(lasting) => self.lose(describe(lasting)),
            }
        })
    }

    /// Gives the device up.
    pub fn lose(&self, reason: String) -> Error {
        // Releasing the context would wait for a kernel that may never end.
        std::mem::forget(self.context.clone());
        Error::Lost(self.lost.get_or_init(|| reason).clone())
    }
}

fn describe(error: DriverError) -> String {
    match error.error_string() {
        Ok(text) => format!("{} ({:?})", text.to_string_lossy(), error.0),
        Err(_) => format!("{:?}", error.0),
    }
}

pub(super) fn allocate(gpu: &Arc<Gpu>, size: u64) -> Result<Box<dyn Allocation>> {
    let mut counts = lock(&gpu.counts);
    counts.check_room(size)?;
    // SAFETY: the memory is only ever read by copying bytes out of it.
    let address = gpu.call(|| match unsafe { result::malloc_sync(size.max(1) as usize) } {
        Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
        allocated => allocated.map(Some),
    })?;
    let address = address.ok_or(counts.exhausted(size))?;
    counts.add(size);
    let owner = Arc::new(Owned { gpu: gpu.clone(), address, size });
    Ok(Remote::boxed(Memory { gpu: gpu.clone(), address, len: size as usize, _owner: owner }))
}

/// Frees an allocation when dropped.
struct Owned {
    gpu: Arc<Gpu>,
    address: CUdeviceptr,
    size: u64,
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: it is freed once, after all work has ended.
        let free = |()| unsafe { result::free_sync(self.address) };
        // A lost device has nothing to free.
        let _ = self.gpu.call(|| result::ctx::synchronize().and_then(free));
        lock(&self.gpu.counts).remove(self.size);
    }
}

/// A buffer, or a module's variable.
pub(super) struct Memory {
    pub gpu: Arc<Gpu>,
    pub address: CUdeviceptr,
    pub len: usize,
    /// Keeps `len` bytes at `address` allocated.
    pub _owner: Arc<dyn Any + Send + Sync>,
}

impl Storage for Memory {
    fn address(&self) -> u64 {
        self.address
    }

    fn len(&self) -> usize {
        self.len
    }

    fn download(&self, start: usize, bytes: &mut [u8]) -> Result<()> {
        let from = self.place(start, bytes.len());
        // SAFETY: both sides have the bytes, and the copy has ended when the call returns.
        self.gpu.call(|| unsafe { result::memcpy_dtoh_sync(bytes, from) })
    }

    fn upload(&self, start: usize, bytes: &[u8]) -> Result<()> {
        let to = self.place(start, bytes.len());
        // SAFETY: both sides have the bytes, and `bytes` has been read when the call returns.
        self.gpu.call(|| unsafe { result::memcpy_htod_sync(to, bytes) })
    }

    fn copy(&self, to: Range<usize>, source: &Self, from: usize) -> Option<Result<()>> {
        let len = to.len();
        let (to, from) = (self.place(to.start, len), source.place(from, len));
        // SAFETY: both have that many bytes, and freeing either waits for the copy.
        Some(self.gpu.call(|| unsafe { result::memcpy_dtod_sync(to, from, len) }))
    }

    fn fill(&self, to: Range<usize>, pattern: &[u8]) -> Option<Result<()>> {
        let ((&first, rest), start) = (pattern.split_first()?, self.place(to.start, to.len()));
        // SAFETY: it has those bytes, and freeing it waits for the fill.
        let fill = || unsafe { result::memset_d8_sync(start, first, to.len()) };
        rest.iter().all(|&byte| byte == first).then(|| self.gpu.call(fill))
    }
}

impl Memory {
    /// The address of `len` of its bytes.
    fn place(&self, start: usize, len: usize) -> CUdeviceptr {
        assert!(start + len <= self.len, "a slice is inside its buffer");
        self.address + start as u64
    }
}
