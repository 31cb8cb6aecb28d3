//! Buffers that are kept for use again, since making one is slow.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use wgpu::{Buffer, BufferUsages};

use crate::lock;

/// The most bytes that idle buffers may take.
const MAX_IDLE: u64 = 256 << 20;
/// The most idle buffers, which bounds a search among them.
const MAX_IDLE_BUFFERS: usize = 256;

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Storage,
    /// For the host to map.
    Readback,
    Timestamps,
}

impl Use {
    pub fn usages(self) -> BufferUsages {
        match self {
            Self::Storage => {
                BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST
            }
            Self::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            Self::Timestamps => BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
        }
    }
}

/// A buffer that goes back to its pool when dropped.
pub(super) struct Lease {
    buffer: Buffer,
    /// The bytes that were asked for. The buffer may have more.
    pub len: u64,
    returned: Arc<Mutex<Vec<Buffer>>>,
}

impl Lease {
    pub fn binding(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding { buffer: self, offset: 0, size: self.len.try_into().ok() }
    }
}

impl Deref for Lease {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.returned).push(self.buffer.clone());
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// Oldest first.
    idle: VecDeque<Buffer>,
    /// Those that commands not yet submitted may still use.
    returned: Arc<Mutex<Vec<Buffer>>>,
    /// Bytes in all buffers.
    pub reserved: u64,
}

impl Pool {
    /// The size to make a buffer: at most an eighth more, so that similar requests share buffers.
    pub fn rounded(len: u64) -> u64 {
        len.next_multiple_of((len.next_power_of_two() / 16).max(256))
    }

    /// Lends an idle buffer of `size` bytes, if there is one.
    pub fn reuse(&mut self, purpose: Use, size: u64, len: u64) -> Option<Lease> {
        let fits = |buffer: &Buffer| buffer.size() == size && buffer.usage() == purpose.usages();
        let buffer = self.idle.remove(self.idle.iter().rposition(fits)?)?;
        Some(Lease { buffer, len, returned: self.returned.clone() })
    }

    /// Lends a buffer that has just been made.
    pub fn adopt(&mut self, buffer: Buffer, len: u64) -> Lease {
        self.reserved += buffer.size();
        Lease { buffer, len, returned: self.returned.clone() }
    }

    /// Bytes that [`reclaim`](Self::reclaim) would make idle.
    pub fn returned(&self) -> u64 {
        lock(&self.returned).iter().map(Buffer::size).sum()
    }

    /// Makes returned buffers idle. No command may be waiting for submission.
    pub fn reclaim(&mut self) {
        self.idle.extend(lock(&self.returned).drain(..));
        self.trim(MAX_IDLE);
    }

    /// Frees the oldest idle buffers until at most `kept` bytes are left in them.
    pub fn trim(&mut self, kept: u64) {
        let mut idle: u64 = self.idle.iter().map(Buffer::size).sum();
        while (idle > kept || self.idle.len() > MAX_IDLE_BUFFERS)
            && let Some(buffer) = self.idle.pop_front()
        {
            idle -= buffer.size();
            self.reserved -= buffer.size();
        }
    }
}
