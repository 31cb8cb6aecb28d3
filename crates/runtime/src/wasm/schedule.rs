//! How many workers a launch gets, and how many blocks each claims at a time.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Nanoseconds of work that repay waking one more worker, which takes 10 to 40 µs to arrive.
const WORK_PER_WORKER: f64 = 20_000.0;
/// The most nanoseconds in a chunk. A grid-stride loop needs this many to walk memory in long streams.
const CHUNK_TIME: f64 = 400_000.0;
/// A worker claims at most this fraction of its share of the blocks left, so that all end together.
const TAPER_PER_WORKER: u32 = 3;
/// A lone worker leaves blocks for those who join it if it takes long. Each claim costs it a little.
const MAX_TAPER_ALONE: usize = 8;
/// The most blocks in a chunk of a kernel that has not been timed.
const MAX_FIRST_CHUNK: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    /// How many start at once. The calling thread counts as one.
    pub workers: usize,
    pub chunk: u32,
    /// See [`cuda2wasm_format::abi::launch::TAPER`].
    pub taper: u32,
    /// The blocks are dealt into this many ranges, so that from launch to launch a core mostly
    /// works on the data that is in its own cache.
    pub shares: usize,
}

/// What a kernel's threads have cost so far: the bits of an `f64` of nanoseconds, or zero.
#[derive(Default)]
pub(super) struct Cost(AtomicU64);

impl Cost {
    fn per_thread(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    /// Learns from a launch. A lower cost is believed only slowly: running a long launch on one
    /// core loses more than waking workers for a short one.
    pub fn record(&self, busy: Duration, blocks: u64, threads: u32) {
        let measured = busy.as_nanos() as f64 / (blocks as f64 * f64::from(threads));
        self.0.store(measured.max(self.per_thread() * 0.75).to_bits(), Relaxed);
    }

    pub fn plan(&self, blocks: u64, threads: u32, available: usize, unordered: bool) -> Plan {
        let per_block = self.per_thread() * f64::from(threads);
        let work = per_block * blocks as f64;
        let worth = if per_block > 0.0 { (work / WORK_PER_WORKER) as u64 } else { u64::MAX };
        let workers = worth.min(blocks).clamp(1, available as u64) as usize;
        let (timed_chunk, common_taper) =
            ((CHUNK_TIME / per_block) as u64, workers as u32 * TAPER_PER_WORKER);
        let (chunk, taper, shares) = match workers {
            1 => (blocks, available.min(MAX_TAPER_ALONE) as u32, 1),
            // A first launch has nothing in a cache, and in order it finds the earliest fault.
            _ if per_block == 0.0 => (MAX_FIRST_CHUNK, common_taper, 1),
            _ if unordered => (timed_chunk, TAPER_PER_WORKER, workers),
            _ => (timed_chunk, common_taper, 1),
        };
        Plan { workers, chunk: chunk.clamp(1, 1 << 16) as u32, taper, shares }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(nanoseconds_per_block: u64) -> Cost {
        let cost = Cost::default();
        cost.record(Duration::from_nanos(nanoseconds_per_block), 1, 256);
        cost
    }

    #[test]
    fn workers_are_woken_only_for_enough_work() {
        assert_eq!(Cost::default().plan(1, 256, 8, false).workers, 1);
        assert_eq!(
            Cost::default().plan(3, 256, 8, false),
            Plan { workers: 3, chunk: 256, taper: 9, shares: 1 }
        );
        assert_eq!(
            timed(100).plan(100, 256, 8, false),
            Plan { workers: 1, chunk: 100, taper: 8, shares: 1 }
        );
        assert_eq!(timed(100).plan(1000, 256, 8, false).workers, 5);
    }

    #[test]
    fn chunks_are_long_for_cheap_blocks_and_single_for_dear_ones() {
        assert_eq!(
            timed(100).plan(1 << 20, 256, 2, false),
            Plan { workers: 2, chunk: 4000, taper: 6, shares: 1 }
        );
        assert_eq!(
            timed(1_000_000).plan(1 << 20, 256, 2, false),
            Plan { workers: 2, chunk: 1, taper: 6, shares: 1 }
        );
    }

    #[test]
    fn blocks_are_dealt_out_only_if_their_order_cannot_matter() {
        assert_eq!(timed(100).plan(1000, 256, 8, true).shares, 5);
        assert_eq!(timed(100).plan(1000, 256, 8, false).shares, 1);
        assert_eq!(Cost::default().plan(1000, 256, 8, true).shares, 1);
    }

    #[test]
    fn one_quick_launch_does_not_send_the_workers_home() {
        let cost = timed(1_000_000);
        cost.record(Duration::from_nanos(10), 8, 256);
        assert_eq!(cost.plan(8, 256, 8, false).workers, 8);
    }
}
