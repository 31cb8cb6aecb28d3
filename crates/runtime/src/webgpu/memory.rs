//! Allocations: each is a buffer of its own, with a number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;
use std::sync::Arc;

use cuda2wasm_format::wgsl::PADDING;

use super::adapter::Gpu;
use super::pool::{Lease, Use};
use super::queue::Queue;
use crate::driver::Allocation;
use crate::remote::{Remote, Storage};
use crate::{Error, Result, Statistics};

/// WebGPU copies only whole words of this size.
const WORD: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;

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

    fn download(&self, start: usize, bytes: &mut [u8]) -> Result<()> {
        self.gpu.with_queue(|queue| self.read(queue, start, bytes))
    }

    fn upload(&self, start: usize, bytes: &[u8]) -> Result<()> {
        let range = start..start + bytes.len();
        self.gpu.with_queue(|queue| {
            if let Some(words) = self.own_words(range.clone()) {
                return queue.write(&self.buffer, words.start, bytes);
            }
            let words = words_around(range);
            let mut merged = vec![0; (words.end - words.start) as usize];
            self.read(queue, words.start as usize, &mut merged)?;
            merged[start % WORD..][..bytes.len()].copy_from_slice(bytes);
            queue.write(&self.buffer, words.start, &merged)
        })
    }

    fn copy(&self, to: Range<usize>, source: &Self, from: usize) -> Option<Result<()>> {
        let words = self.own_words(to).filter(|_| from.is_multiple_of(WORD))?;
        let (from, len) = (from as u64, words.end - words.start);
        Some(self.gpu.with_queue(|queue| {
            let commands = queue.commands();
            commands.copy_buffer_to_buffer(&source.buffer, from, &self.buffer, words.start, len);
            Ok(())
        }))
    }

    fn fill(&self, to: Range<usize>, pattern: &[u8]) -> Option<Result<()>> {
        let words = self.own_words(to).filter(|_| pattern.iter().all(|&byte| byte == 0))?;
        Some(self.gpu.with_queue(|queue| {
            queue.commands().clear_buffer(&self.buffer, words.start, Some(words.end - words.start));
            Ok(())
        }))
    }
}

impl Numbered {
    /// The words around `bytes`, if the rest of them is only padding.
    fn own_words(&self, bytes: Range<usize>) -> Option<Range<u64>> {
        let ends_a_word = bytes.end.is_multiple_of(WORD) || bytes.end == self.len();
        (bytes.start.is_multiple_of(WORD) && ends_a_word).then(|| words_around(bytes))
    }

    fn read(&self, queue: &mut Queue, start: usize, bytes: &mut [u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let snapshot = queue.snapshot_of(&self.buffer, words_around(start..start + bytes.len()))?;
        queue.read(&snapshot, |words| bytes.copy_from_slice(&words[start % WORD..][..bytes.len()]))
    }
}

fn words_around(bytes: Range<usize>) -> Range<u64> {
    (bytes.start / WORD * WORD) as u64..bytes.end.next_multiple_of(WORD) as u64
}

impl Drop for Numbered {
    fn drop(&mut self) {
        let mut allocations = self.gpu.allocations();
        allocations.live.remove(&self.number);
        allocations.free_numbers.push(Reverse(self.number));
        allocations.counts.remove(self.size);
    }
}
