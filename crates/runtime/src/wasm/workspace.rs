//! The launch record and the workers' frames.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use cuda2wasm_format::abi::{self, frame, launch};

use super::schedule::Plan;
use crate::Result;
use crate::cpu::{Memory, Record};
use crate::driver::Request;

/// Unused bytes around each part, which a small overrun of a buffer or a frame falls into.
const GAP: u32 = 16 << 10;
/// The launch record comes first, as overruns mostly go upward.
const LAUNCH: u32 = GAP;
const FRAMES: u32 = (LAUNCH + launch::ARGUMENTS + abi::MAX_ARGUMENTS).next_multiple_of(4096) + GAP;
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
}

impl Workspace {
    /// Room for up to `workers` frames of at least `frame_size` bytes.
    pub fn new(memory: &Arc<Memory>, frame_size: u64, workers: usize) -> Result<Self> {
        let frame_size = frame_size.max(USUAL_FRAME).next_multiple_of(4096);
        let frames = Self::most_frames(frame_size).min(workers);
        let size = u64::from(FRAMES) + (frame_size + u64::from(GAP)) * frames as u64;
        Ok(Self { record: memory.record(size)?, frame_size: frame_size as u32, frames })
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

    /// What a worker passes to a kernel: the offsets of the launch record and of its frame.
    pub fn parameters(&self, worker: usize) -> (u32, u32) {
        (self.record.offset() + LAUNCH, self.record.offset() + self.frame(worker))
    }

    /// Writes the launch record.
    pub fn prepare(&self, request: &Request, base: u64, plan: Plan, resident: Option<&Record>) {
        let shape = request.launch;
        let mut fields = [0; (launch::PENDING + 4 - launch::STOP) as usize];
        let mut put = |offset: u32, bytes: &[u8]| {
            fields[(offset - launch::STOP) as usize..][..bytes.len()].copy_from_slice(bytes);
        };
        put(launch::CHUNK, &plan.chunk.to_le_bytes());
        put(launch::TAPER, &plan.taper.to_le_bytes());
        put(launch::RESIDENT, &resident.map_or(0, Record::offset).to_le_bytes());
        put(launch::BLOCKS, &shape.grid.count().to_le_bytes());
        put(launch::BASE, &base.to_le_bytes());
        for (offset, size) in [(launch::GRID_DIM, shape.grid), (launch::BLOCK_DIM, shape.block)] {
            put(offset, <[u32; 3]>::from(size).map(u32::to_le_bytes).as_flattened());
        }
        put(launch::DYNAMIC_SHARED, &shape.shared.to_le_bytes());
        put(launch::GLOBALS, &((request.globals - base) as u32).to_le_bytes());
        self.store(LAUNCH + launch::NEXT_BLOCK, &[0; 8]);
        self.store(LAUNCH + launch::STOP, &fields);
        self.store(LAUNCH + launch::ARGUMENTS, request.arguments);
    }

    /// Readies the record for another round of a cooperative launch, if a block is pending.
    pub fn next_round(&self) -> bool {
        const { assert!(launch::PENDING == launch::RESUME + 4) };
        let pending = u64::from_le(self.word(LAUNCH + launch::RESUME).load(Relaxed)) >> 32;
        self.store(LAUNCH + launch::RESUME, &pending.to_le_bytes());
        self.store(LAUNCH + launch::NEXT_BLOCK, &[0; 8]);
        pending != 0
    }

    /// Makes every worker trap soon.
    pub fn stop(&self) {
        self.word(LAUNCH + launch::STOP).fetch_or(1u64.to_le(), SeqCst);
    }

    pub fn is_stopped(&self) -> bool {
        u64::from_le(self.word(LAUNCH + launch::STOP).load(Relaxed)) as u32 != 0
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

    fn frame(&self, worker: usize) -> u32 {
        FRAMES + (self.frame_size + GAP) * worker as u32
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
