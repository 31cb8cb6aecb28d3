//! What a back end implements. Checking, naming and relocating are done once, above these traits.

use std::any::Any;
use std::ops::Range;
use std::time::Duration;

#[cfg(feature = "compiler")]
use cuda2wasm_compiler::{Messages, Options, Source};
use cuda2wasm_format::Globals;

use crate::{Launch, Output, Properties, Result, Signature, Statistics};

/// A fill copies this many bytes at a time, and not one element.
const FILL_RUN: usize = 4096;

/// A device's memory and its way from source to code.
pub(crate) trait Driver: Send + Sync {
    fn properties(&self) -> Properties;
    fn statistics(&self) -> Statistics;
    /// Gives 256-aligned bytes with unspecified values.
    fn allocate(&self, bytes: u64) -> Result<Box<dyn Allocation>>;
    #[cfg(feature = "compiler")]
    fn compile(&self, source: Source, options: &Options) -> Result<Loaded>;
    fn load(&self, wasm: &[u8]) -> Result<Loaded>;
    /// Its checker, if it has one.
    #[cfg(feature = "compiler")]
    fn checking(&self) -> Option<&crate::checking::Checking> {
        None
    }
    /// Fails if the device cannot have a heap of this size. One that makes its own takes note.
    fn limit_heap(&self, bytes: u64) -> Result<()> {
        self.statistics().check_room(bytes)
    }
    /// Waits for the uploads, copies and fills that have been started.
    fn finish(&self) -> Result<()> {
        Ok(())
    }
}

/// Device memory, which goes back to its pool when dropped. Each operation covers all of it, and
/// follows everything that was started earlier.
pub(crate) trait Allocation: Any + Send + Sync {
    /// What a pointer to it holds.
    fn address(&self) -> u64;
    /// Another handle, for a stream. While it views the bytes, no other thread does.
    fn share(&self) -> Box<dyn Allocation>;
    /// A handle to some of its bytes. The caller keeps it from being used while `self` is written,
    /// and `self` while it is.
    fn part(&self, bytes: Range<usize>) -> Box<dyn Allocation>;
    /// Calls `view` once if it succeeds, with the bytes aligned at least as on the device.
    fn read(&self, view: &mut dyn FnMut(&[u8])) -> Result<()>;
    /// Like `read`, and keeps the changes.
    fn write(&mut self, view: &mut dyn FnMut(&mut [u8])) -> Result<()>;

    fn download(&self, to: &mut [u8]) -> Result<()> {
        self.read(&mut |bytes| to.copy_from_slice(bytes))
    }

    fn upload(&mut self, from: &[u8]) -> Result<()> {
        self.write(&mut |bytes| bytes.copy_from_slice(from))
    }

    /// Copies from another allocation of the same device.
    fn copy(&mut self, source: &dyn Allocation) -> Result<()> {
        let mut written = Ok(());
        source.read(&mut |bytes| written = self.upload(bytes)).and(written)
    }

    /// Repeats a pattern whose length divides its own.
    fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        self.write(&mut |bytes| {
            let is_one_byte = pattern.iter().all(|&byte| byte == pattern[0]);
            if is_one_byte {
                return bytes.fill(pattern[0]);
            }
            let run = pattern.repeat(FILL_RUN.div_ceil(pattern.len()));
            for chunk in bytes.chunks_mut(run.len()) {
                chunk.copy_from_slice(&run[..chunk.len()]);
            }
        })
    }
}

/// A module's code on a device.
pub(crate) trait Program: Send + Sync {
    /// Fails if this device cannot run a launch that CUDA allows.
    fn check(&self, _kernel: usize, _launch: &Launch) -> Result<()> {
        Ok(())
    }

    /// Starts a kernel, or runs it to its end.
    fn launch(&self, request: &Request) -> Result<Running>;

    /// A variable and its size, on a device that places each itself and not among the globals.
    fn variable(&self, _index: usize) -> Option<(Box<dyn Allocation>, usize)> {
        None
    }
}

/// Waits for work, and gives how long it took if the device itself timed it.
type Wait = Box<dyn FnOnce() -> Result<Option<Duration>> + Send>;

/// Work that a device has started.
#[must_use]
pub(crate) struct Running(Option<Wait>);

impl Running {
    pub const ENDED: Self = Self(None);

    pub fn until(wait: impl FnOnce() -> Result<Option<Duration>> + Send + 'static) -> Self {
        Self(Some(Box::new(wait)))
    }

    /// Drops `used` only once the work has ended.
    pub fn keeping(self, used: impl Send + 'static) -> Self {
        let Some(wait) = self.0 else { return Self::ENDED };
        Self::until(move || {
            let _used = used;
            wait()
        })
    }

    pub fn wait(self) -> Result<Option<Duration>> {
        self.0.map_or(Ok(None), |wait| wait())
    }
}

/// A module that a back end has accepted.
pub(crate) struct Loaded {
    pub program: Box<dyn Program>,
    pub kernels: Vec<Signature>,
    pub globals: Globals,
    /// The first bytes of the globals.
    pub data: Vec<u8>,
    #[cfg(feature = "compiler")]
    pub messages: Messages,
}

/// A launch that has passed every check.
pub(crate) struct Request<'a> {
    /// An index into [`Loaded::kernels`].
    pub kernel: usize,
    pub launch: &'a Launch,
    /// Each argument at its parameter's offset.
    pub arguments: &'a [u8],
    /// The device address of the module's globals.
    pub globals: u64,
    pub output: &'a Output,
    /// Whether the device should time it, if it can.
    #[cfg_attr(not(any(feature = "cuda", feature = "webgpu")), expect(dead_code))]
    pub timed: bool,
}
