//! A GPU's memory, which the host sees only through copies.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use cuda2wasm_format::abi;

use crate::Result;
use crate::driver::Allocation;

/// One allocation of a GPU. Each operation follows all earlier work, and its bytes are in range.
pub(crate) trait Storage: Send + Sync + 'static {
    fn address(&self) -> u64;
    fn len(&self) -> usize;
    /// Waits for the bytes from `start` on.
    fn download(&self, start: usize, bytes: &mut [u8]) -> Result<()>;
    fn upload(&self, start: usize, bytes: &[u8]) -> Result<()>;
    /// Copies from another allocation, or gives none if the device has no command for these bytes.
    fn copy(&self, to: Range<usize>, source: &Self, from: usize) -> Option<Result<()>>;
    /// Repeats a pattern, or gives none if the device has no command for this.
    fn fill(&self, to: Range<usize>, pattern: &[u8]) -> Option<Result<()>>;
}

/// Aligns a copy as the device aligns the original.
#[derive(Clone, Copy)]
#[repr(C, align(256))]
struct Aligned([u8; abi::ALIGN as usize]);

// SAFETY: it is an array of bytes, with no padding.
unsafe impl Zeroable for Aligned {}
// SAFETY: as above.
unsafe impl Pod for Aligned {}

/// Bytes of an allocation.
pub(crate) struct Remote<S> {
    storage: Arc<S>,
    bytes: Range<usize>,
}

impl<S: Storage> Remote<S> {
    pub fn boxed(storage: S) -> Box<dyn Allocation> {
        Box::new(Self { bytes: 0..storage.len(), storage: Arc::new(storage) })
    }

    fn with_copy(&self, view: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
        let mut copy =
            bytemuck::zeroed_vec::<Aligned>(self.bytes.len().div_ceil(size_of::<Aligned>()));
        let bytes = &mut bytemuck::cast_slice_mut(&mut copy)[..self.bytes.len()];
        self.download(bytes)?;
        view(bytes)
    }

    fn send(&self, bytes: &[u8]) -> Result<()> {
        self.storage.upload(self.bytes.start, bytes)
    }
}

impl<S: Storage> Allocation for Remote<S> {
    fn address(&self) -> u64 {
        self.storage.address() + self.bytes.start as u64
    }

    fn share(&self) -> Box<dyn Allocation> {
        self.part(0..self.bytes.len())
    }

    fn part(&self, bytes: Range<usize>) -> Box<dyn Allocation> {
        let bytes = self.bytes.start + bytes.start..self.bytes.start + bytes.end;
        Box::new(Self { storage: self.storage.clone(), bytes })
    }

    fn read(&self, view: &mut dyn FnMut(&[u8])) -> Result<()> {
        self.with_copy(|bytes| {
            view(bytes);
            Ok(())
        })
    }

    fn write(&mut self, view: &mut dyn FnMut(&mut [u8])) -> Result<()> {
        self.with_copy(|bytes| {
            view(bytes);
            self.send(bytes)
        })
    }

    fn download(&self, bytes: &mut [u8]) -> Result<()> {
        self.storage.download(self.bytes.start, bytes)
    }

    fn upload(&mut self, bytes: &[u8]) -> Result<()> {
        self.send(bytes)
    }

    fn copy(&mut self, source: &dyn Allocation) -> Result<()> {
        let source: &Self = (source as &dyn Any).downcast_ref().expect("both are of one device");
        (self.storage.copy(self.bytes.clone(), &source.storage, source.bytes.start))
            .unwrap_or_else(|| source.with_copy(|bytes| self.send(bytes)))
    }

    fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        (self.storage.fill(self.bytes.clone(), pattern))
            .unwrap_or_else(|| self.send(&pattern.repeat(self.bytes.len() / pattern.len())))
    }
}
