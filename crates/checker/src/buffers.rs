//! The buffers of a device, from one launch to the next.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Location;

/// What a new buffer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Nothing yet.
    Unset,
    /// Values that the host has given it.
    Set,
    /// Whatever the host writes through a pointer of its own, which the checker cannot see.
    Mapped,
}

/// The buffers of a device, by device address. It keeps a freed one until its memory is reused.
#[derive(Debug, Default)]
pub struct Buffers(BTreeMap<u64, Buffer>);

#[derive(Debug)]
pub(crate) struct Buffer {
    pub size: u64,
    pub written: Written,
    pub is_freed: bool,
    /// Whether a kernel has allocated it.
    pub is_from_heap: bool,
    /// Where it was allocated, and where it was freed.
    pub places: [Option<Location>; 2],
}

/// Which bits of a buffer have been written.
#[derive(Debug, Default)]
pub(crate) struct Written {
    /// A byte for each of the buffer's, or none if all of it has.
    bits: Vec<u8>,
    /// The buffer's size, or zero if everything counts as written for good.
    tracked: usize,
}

impl Written {
    /// The written bits of these bytes, unless that is all of them.
    #[inline]
    pub fn partly(&self, bytes: Range<usize>) -> Option<&[u8]> {
        self.bits.get(bytes).filter(|bits| bits.iter().any(|&byte| byte != u8::MAX))
    }

    #[inline]
    pub fn set(&mut self, bytes: Range<usize>) {
        if bytes.len() == self.tracked {
            self.bits = Vec::new();
        } else if let Some(bits) = self.bits.get_mut(bytes) {
            bits.fill(u8::MAX);
        }
    }

    /// Replaces the written bits of the bytes from `start` on.
    pub fn replace(&mut self, start: usize, bits: &[u8]) {
        self.bits.resize(self.tracked, u8::MAX);
        if let Some(old) = self.bits.get_mut(start..start + bits.len()) {
            old.copy_from_slice(bits);
        }
    }
}

impl Buffers {
    /// Adds a buffer. Only with a gap between buffers is each overflow sure to be caught.
    pub fn allocate(&mut self, address: u64, size: u64, contents: Contents) {
        let end = address + size.max(1);
        while let Some((&start, old)) = self.0.range(..end).next_back()
            && start + old.size.max(1) > address
        {
            self.0.remove(&start);
        }
        let tracked = if contents == Contents::Mapped { 0 } else { size as usize };
        let bits = if contents == Contents::Unset { vec![0; tracked] } else { Vec::new() };
        let written = Written { bits, tracked };
        self.0.insert(
            address,
            Buffer { size, written, is_freed: false, is_from_heap: false, places: [None, None] },
        );
    }

    /// Ends the life of the buffer that starts at `address`.
    pub fn free(&mut self, address: u64) {
        if let Some(buffer) = self.0.get_mut(&address) {
            (buffer.is_freed, buffer.written) = (true, Written::default());
        }
    }

    /// Tells where the host has just allocated or freed the buffer that starts at `address`.
    pub fn set_place(&mut self, address: u64, place: Location) {
        if let Some(buffer) = self.0.get_mut(&address) {
            buffer.places[usize::from(buffer.is_freed)] = Some(place);
        }
    }

    /// The host has written these bytes.
    pub fn write(&mut self, address: u64, size: u64) {
        if let Some((buffer, bytes)) = self.bytes(address, size) {
            buffer.written.set(bytes);
        }
    }

    /// The host has copied bytes within the device, and with them which are written.
    pub fn copy(&mut self, target: u64, source: u64, size: u64) {
        let from = self.bytes(source, size);
        let bits = from.and_then(|(buffer, bytes)| buffer.written.partly(bytes).map(Vec::from));
        match (bits, self.bytes(target, size)) {
            (Some(bits), Some((buffer, bytes))) => buffer.written.replace(bytes.start, &bits),
            _ => self.write(target, size),
        }
    }

    /// The buffer that holds all of these bytes, and their offsets in it.
    fn bytes(&mut self, address: u64, size: u64) -> Option<(&mut Buffer, Range<usize>)> {
        let (start, buffer) = self.at(address)?;
        let end = (address - start).checked_add(size).filter(|&end| end <= buffer.size)?;
        Some((buffer, (address - start) as usize..end as usize))
    }

    /// The starts of the live blocks of the device heap.
    pub(crate) fn heap_blocks(&self) -> Vec<u64> {
        let live = self.0.iter().filter(|(_, buffer)| buffer.is_from_heap && !buffer.is_freed);
        live.map(|(&start, _)| start).collect()
    }

    /// The buffer that `address` points into or just past, and its start.
    pub(crate) fn at(&mut self, address: u64) -> Option<(u64, &mut Buffer)> {
        let (&start, buffer) = self.0.range_mut(..=address).next_back()?;
        (address - start <= buffer.size).then_some((start, buffer))
    }
}
