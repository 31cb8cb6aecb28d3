//! Allocations: each is a buffer of its own, with a number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use cuda2wasm_format::wgsl::PADDING;

use super::adapter::Gpu;
use super::pool::{Lease, Use};
use crate::driver::Allocation;
use crate::remote::{Remote, Storage};
use crate::{Error, Result, Statistics};

/// The live allocations of a device.
pub(super) struct Allocations {
    pub live: BTreeMap<u32, Arc<Lease>>,
    /// The lowest is used again first, which keeps a heap's directory short.
    free_numbers: BinaryHeap<Reverse<u32>>,
    counts: Statistics,
}

impl Allocations {
    pub fn new(limit: u64) -> Self {
        let counts = Statistics { limit, ..Statistics::default() };
        Self { live: BTreeMap::new(), free_numbers: BinaryHeap::new(), counts }
    }

    pub fn statistics(&self, largest_buffer: u64) -> Statistics {
        let largest_free = largest_buffer.min(self.counts.limit - self.counts.in_use);
        Statistics { largest_free, ..self.counts }
    }

    fn insert(&mut self, buffer: Arc<Lease>, size: u64) -> u32 {
        let number = self.free_numbers.pop().map_or(self.live.len() as u32 + 1, |lowest| lowest.0);
        self.live.insert(number, buffer);
        self.counts.add(size);
        number
    }
}

/// The number of the allocation that a device address is in, and the offset there.
pub(super) fn split(address: u64) -> (u32, u32) {
    ((address >> 32) as u32, address as u32)
}

pub(super) fn allocate(gpu: &Arc<Gpu>, size: u64) -> Result<Box<dyn Allocation>> {
    gpu.with_queue(|queue| {
        let (counts, limit) = (gpu.allocations().counts, gpu.largest_buffer());
        counts.check_room(size)?;
        if size > limit {
            return Err(Error::BufferLimit { requested: size, limit });
        }
        let padded = size.max(1).next_multiple_of(PADDING.into());
        let buffer = queue.try_lease(Use::Storage, padded)?.ok_or(counts.exhausted(size))?;
        let buffer = Arc::new(buffer);
        let number = gpu.allocations().insert(buffer.clone(), size);
        Ok(Remote::boxed(Numbered { gpu: gpu.clone(), buffer, number, size }))
    })
}

struct Numbered {
    gpu: Arc<Gpu>,
    buffer: Arc<Lease>,
    number: u32,
    size: u64,
}

impl Storage for Numbered {
    fn address(&self) -> u64 {
        u64::from(self.number) << 32
    }

    fn len(&self) -> usize {
        self.size as usize
    }

    fn download(&self, bytes: &mut [u8]) -> Result<()> {
        self.gpu.with_queue(|queue| {
            let snapshot = queue.snapshot(&self.buffer)?;
            queue.read(&snapshot, |padded| bytes.copy_from_slice(&padded[..bytes.len()]))
        })
    }

    fn upload(&self, bytes: &[u8]) -> Result<()> {
        self.gpu.with_queue(|queue| {
            queue.write(&self.buffer, bytes);
            Ok(())
        })
    }

    fn copy(&self, source: &Self) -> Result<()> {
        let (from, to) = (&source.buffer, &self.buffer);
        self.gpu.with_queue(|queue| {
            queue.commands().copy_buffer_to_buffer(from, 0, to, 0, to.len);
            Ok(())
        })
    }

    fn fill(&self, pattern: &[u8]) -> Option<Result<()>> {
        pattern.iter().all(|&byte| byte == 0).then(|| {
            self.gpu.with_queue(|queue| {
                queue.commands().clear_buffer(&self.buffer, 0, Some(self.buffer.len));
                Ok(())
            })
        })
    }
}

impl Drop for Numbered {
    fn drop(&mut self) {
        let mut allocations = self.gpu.allocations();
        allocations.live.remove(&self.number);
        allocations.free_numbers.push(Reverse(self.number));
        allocations.counts.remove(self.size);
    }
}
