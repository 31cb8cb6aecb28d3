//! A GPU's memory, which the host sees only through copies.

use std::any::Any;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use cuda2wasm_format::abi;

use crate::Result;
use crate::driver::Allocation;

/// One allocation of a GPU. Each operation covers all of it, and follows all earlier work.
pub(crate) trait Storage: Send + Sync + 'static {
    fn address(&self) -> u64;
    fn len(&self) -> usize;
    /// Waits for the bytes.
    fn download(&self, bytes: &mut [u8]) -> Result<()>;
    fn upload(&self, bytes: &[u8]) -> Result<()>;
    fn copy(&self, source: &Self) -> Result<()>;
    /// Repeats a pattern, or gives none if the device has no command for this one.
    fn fill(&self, pattern: &[u8]) -> Option<Result<()>>;
}

/// Aligns a copy as the device aligns the original.
#[derive(Clone, Copy)]
#[repr(C, align(256))]
struct Aligned([u8; abi::ALIGN as usize]);

// SAFETY: it is an array of bytes, with no padding.
unsafe impl Zeroable for Aligned {}
// SAFETY: as above.
unsafe impl Pod for Aligned {}

pub(crate) struct Remote<S>(Arc<S>);

impl<S: Storage> Remote<S> {
    pub fn boxed(storage: S) -> Box<dyn Allocation> {
        Box::new(Self(Arc::new(storage)))
    }

    fn with_copy(&self, view: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
        let mut copy = vec![Aligned::zeroed(); self.0.len().div_ceil(size_of::<Aligned>())];
        let bytes = &mut bytemuck::cast_slice_mut(&mut copy)[..self.0.len()];
        self.0.download(bytes)?;
        view(bytes)
    }
}

impl<S: Storage> Allocation for Remote<S> {
    fn address(&self) -> u64 {
        self.0.address()
    }

    fn share(&self) -> Box<dyn Allocation> {
        Box::new(Self(self.0.clone()))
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
            self.0.upload(bytes)
        })
    }

    fn download(&self, bytes: &mut [u8]) -> Result<()> {
        self.0.download(bytes)
    }

    fn upload(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.upload(bytes)
    }

    fn copy(&mut self, source: &dyn Allocation) -> Result<()> {
        let source: &Self = (source as &dyn Any).downcast_ref().expect("both are of one device");
        self.0.copy(&source.0)
    }

    fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        (self.0.fill(pattern))
            .unwrap_or_else(|| self.0.upload(&pattern.repeat(self.0.len() / pattern.len())))
    }
}
