//! Which offsets of a linear memory are in use.

use std::ops::Range;

use cuda2wasm_format::abi;
use range_alloc::RangeAllocator;

use crate::{Result, Statistics};

const SPACE: Range<u64> = abi::MARGIN as u64..(abi::MEMORY_LIMIT - abi::MARGIN) as u64;
/// An allocation of this size is larger than a first-level cache.
const LARGE: u64 = 32 << 10;
/// Added to a large allocation. Arrays with power-of-two sizes would otherwise start in the same
/// cache set, and a kernel that walks several in step would evict its own lines.
const STAGGER: u64 = 4096 + 5 * abi::ALIGN as u64;

/// Whose bytes an allocation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    User,
    /// These count toward neither the limit nor the statistics.
    Runtime,
}

/// An allocation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub offset: u64,
    pub size: u64,
    owner: Owner,
}

impl Extent {
    fn padded(self) -> Range<u64> {
        self.offset..self.offset + padded(self.size)
    }
}

fn padded(size: u64) -> u64 {
    match size {
        ..LARGE => size.max(1).next_multiple_of(abi::ALIGN.into()),
        _ => size.next_multiple_of(4096) + STAGGER,
    }
}

/// A best-fit allocator that joins neighbouring free ranges.
pub(super) struct Pool {
    ranges: RangeAllocator<u64>,
    counts: Statistics,
}

impl Pool {
    pub fn new(limit: u64) -> Self {
        let limit = limit.min(SPACE.end - SPACE.start);
        Self {
            ranges: RangeAllocator::new(SPACE),
            counts: Statistics { limit, ..Default::default() },
        }
    }

    /// `back` makes the memory reach at least as far as it is told, or says that it cannot.
    pub fn allocate(
        &mut self,
        size: u64,
        owner: Owner,
        back: impl FnOnce(u64) -> bool,
    ) -> Result<Extent> {
        let counts = self.counts;
        let full = || counts.exhausted(size);
        match owner {
            Owner::User => counts.check_room(size)?,
            Owner::Runtime if size > SPACE.end => return Err(full()),
            Owner::Runtime => {}
        }
        let range = self.ranges.allocate_range(padded(size)).map_err(|_| full())?;
        if !back(range.start + size + u64::from(abi::MARGIN)) {
            self.ranges.free_range(range);
            return Err(full());
        }
        if owner == Owner::User {
            self.counts.add(size);
        }
        Ok(Extent { offset: range.start, size, owner })
    }

    pub fn free(&mut self, extent: Extent) {
        self.ranges.free_range(extent.padded());
        if extent.owner == Owner::User {
            self.counts.remove(extent.size);
        }
    }

    pub fn statistics(&self) -> Statistics {
        let (mut largest_free, mut free_from) = (0, SPACE.start);
        for used in self.ranges.allocated_ranges().chain(std::iter::once(SPACE.end..SPACE.end)) {
            largest_free = largest_free.max(used.start - free_from);
            free_from = used.end;
        }
        Statistics { largest_free, ..self.counts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(pool: &mut Pool, size: u64) -> Extent {
        pool.allocate(size, Owner::User, |_| true).unwrap()
    }

    #[test]
    fn the_smallest_gap_that_fits_is_used() {
        let mut pool = Pool::new(u64::MAX);
        let [large, _, small, _] = [2048, 1, 512, 1].map(|size| take(&mut pool, size));
        pool.free(large);
        pool.free(small);
        assert_eq!(take(&mut pool, 300).offset, small.offset);
    }

    #[test]
    fn large_arrays_start_in_different_cache_sets() {
        let mut pool = Pool::new(u64::MAX);
        let sets: std::collections::HashSet<_> =
            (0..16).map(|_| take(&mut pool, 1 << 20).offset % 4096).collect();
        assert_eq!(sets.len(), 16);
    }

    #[test]
    fn random_use_never_overlaps_and_leaves_one_piece() {
        let (mut pool, mut random) = (Pool::new(1 << 24), fastrand::Rng::with_seed(1));
        let (empty, mut live) = (pool.statistics(), Vec::<Extent>::new());
        for _ in 0..5000 {
            let size = random.u64(..1 << 20) >> random.u32(..20);
            let in_use: u64 = live.iter().map(|extent| extent.size).sum();
            match pool.allocate(size, Owner::User, |_| true) {
                Ok(new) => {
                    let apart = |old: &Extent| {
                        old.offset + old.size <= new.offset || new.offset + size <= old.offset
                    };
                    assert!(new.offset.is_multiple_of(256) && live.iter().all(apart));
                    live.push(new);
                }
                Err(_) => assert!(in_use + size > empty.limit),
            }
            if random.u8(..5) < 3 && !live.is_empty() {
                pool.free(live.swap_remove(random.usize(..live.len())));
            }
        }
        live.into_iter().for_each(|extent| pool.free(extent));
        assert_eq!(Statistics { peak: 0, ..pool.statistics() }, empty);
    }
}
