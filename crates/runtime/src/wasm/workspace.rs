//! The launch records and the workers' frames.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use cuda2wasm_format::abi::{self, frame, launch};

use super::schedule::Plan;
use crate::Result;
use crate::cpu::{Memory, Record};
use crate::driver::Request;

/// Unused bytes around each part, which a small overrun of a buffer or a frame falls into.
const GAP: u32 = 16 << 10;
const RECORD_SIZE: u32 = (launch::ARGUMENTS + abi::MAX_ARGUMENTS).next_multiple_of(4096);
/// Enough for most kernels, so that the first workspace stays, below every buffer. Only the pages
/// that a kernel touches cost memory.
const USUAL_FRAME: u64 = 128 << 10;
/// With huge frames, fewer workers run so as to stay within this.
const MAX_FRAMES: u64 = 1 << 30;

/// Memory for one launch at a time.
pub(super) struct Workspace {
    record: Record,
    frame_size: u32,
    frames: usize,
    /// How many launch records are in use, each for a share of the blocks.
    shares: AtomicUsize,
}

impl Workspace {
    /// Room for up to `workers` frames of at least `frame_size` bytes.
    pub fn new(memory: &Arc<Memory>, frame_size: u64, workers: usize) -> Result<Self> {
        let frame_size = frame_size.max(USUAL_FRAME).next_multiple_of(4096);
        let frames = Self::most_frames(frame_size).min(workers);
        let size =
            u64::from(Self::launch(frames) + GAP) + (frame_size + u64::from(GAP)) * frames as u64;
        let shares = AtomicUsize::new(1);
        Ok(Self { record: memory.record(size)?, frame_size: frame_size as u32, frames, shares })
    }

    fn most_frames(frame_size: u64) -> usize {
        (MAX_FRAMES / frame_size.next_multiple_of(4096)).max(1) as usize
    }

    /// Whether a new workspace would serve such a launch no better.
    pub fn suits(&self, frame_size: u64, workers: usize) -> bool {
        frame_size <= self.frame_size.into()
            && Self::most_frames(frame_size).min(workers) <= self.frames
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn shares(&self) -> usize {
        self.shares.load(Relaxed)
    }

    /// What a worker passes to a kernel: the offsets of a launch record and of its frame.
    pub fn parameters(&self, share: usize, worker: usize) -> (u32, u32) {
        (self.record.offset() + Self::launch(share), self.record.offset() + self.frame(worker))
    }

    /// Writes a launch record for each share of the blocks.
    pub fn prepare(&self, request: &Request, base: u64, plan: Plan, resident: Option<&Record>) {
        let shape = request.launch;
        let mut fields = [0; (launch::PENDING + 4 - launch::STOP) as usize];
        let mut put = |offset: u32, bytes: &[u8]| {
            fields[(offset - launch::STOP) as usize..][..bytes.len()].copy_from_slice(bytes);
        };
        put(launch::CHUNK, &plan.chunk.to_le_bytes());
        put(launch::TAPER, &plan.taper.to_le_bytes());
        put(launch::RESIDENT, &resident.map_or(0, Record::offset).to_le_bytes());

        put(launch::BASE, &base.to_le_bytes());
        for (offset, size) in [(launch::GRID_DIM, shape.grid), (launch::BLOCK_DIM, shape.block)] {
            put(offset, <[u32; 3]>::from(size).map(u32::to_le_bytes).as_flattened());
        }
        put(launch::DYNAMIC_SHARED, &shape.shared.to_le_bytes());
        put(launch::GLOBALS, &((request.globals - base) as u32).to_le_bytes());
        let shares = plan.shares.min(self.frames);
        self.shares.store(shares, Relaxed);
        let (blocks, each) = (shape.grid.count(), shape.grid.count().div_ceil(shares as u64));
        for share in 0..shares {
            let (record, first) = (Self::launch(share), each * share as u64);
            self.store(record + launch::NEXT_BLOCK, &first.to_le_bytes());
            self.store(record + launch::STOP, &fields);
            self.store(record + launch::BLOCKS, &blocks.min(first + each).to_le_bytes());
            self.store(record + launch::ARGUMENTS, request.arguments);
        }
    }

    /// Readies the record for another round of a cooperative launch, if a block is pending.
    pub fn next_round(&self) -> bool {
        const { assert!(launch::PENDING == launch::RESUME + 4) };
        let pending = u64::from_le(self.word(Self::launch(0) + launch::RESUME).load(Relaxed)) >> 32;
        self.store(Self::launch(0) + launch::RESUME, &pending.to_le_bytes());
        self.store(Self::launch(0) + launch::NEXT_BLOCK, &[0; 8]);
        pending != 0
    }

    /// Makes every worker trap soon.
    pub fn stop(&self) {
        for share in 0..self.shares() {
            self.word(Self::launch(share) + launch::STOP).fetch_or(1u64.to_le(), SeqCst);
        }
    }

    pub fn is_stopped(&self) -> bool {
        u64::from_le(self.word(Self::launch(0) + launch::STOP).load(Relaxed)) as u32 != 0
    }

    /// The block that a worker is running, or one that it ran before.
    pub fn block(&self, worker: usize) -> u64 {
        u64::from_le(self.word(self.frame(worker) + frame::BLOCK).load(Relaxed))
    }

    /// The blocks that a worker is running as one.
    pub fn blocks(&self, worker: usize) -> std::ops::Range<u64> {
        let joined =
            u64::from_le(self.word(self.frame(worker) + frame::JOINED).load(Relaxed)) as u32;
        self.block(worker)..self.block(worker).saturating_add(joined.into())
    }

    pub fn set_block(&self, worker: usize, block: u64) {
        self.store(self.frame(worker) + frame::BLOCK, &block.to_le_bytes());
    }

    /// The launch records come first, as overruns mostly go upward.
    fn launch(share: usize) -> u32 {
        GAP + RECORD_SIZE * share as u32
    }

    fn frame(&self, worker: usize) -> u32 {
        Self::launch(self.frames) + GAP + (self.frame_size + GAP) * worker as u32
    }

    fn word(&self, offset: u32) -> &AtomicU64 {
        &self.record.words()[offset as usize / 8]
    }

    /// Writes whole words, filling the last with zeros.
    fn store(&self, offset: u32, bytes: &[u8]) {
        let words = &self.record.words()[offset as usize / 8..];
        let (whole, rest) = bytes.as_chunks();
        let last = (!rest.is_empty()).then(|| std::array::from_fn(|i| *rest.get(i).unwrap_or(&0)));
        for (word, bytes) in words.iter().zip(whole.iter().chain(&last)) {
            word.store(u64::from_ne_bytes(*bytes), Relaxed);
        }
    }
}
