//! Tells when a thread is waiting for another, so that the other gets to run.

/// How often a thread reads one address, while no memory changes, before it counts as waiting.
const PLAIN_READS: u32 = 1 << 16;
/// The same for a volatile or atomic read.
const POLLS: u32 = 64;
/// After this many reads of other addresses, it looks for another.
const MISSES: u32 = 4096;

#[derive(Clone, Copy, Default)]
pub struct Spin {
    address: u64,
    /// How many writes had changed memory when it was chosen.
    changes: u64,
    score: u32,
    misses: u32,
}

impl Spin {
    #[inline]
    pub fn read(&mut self, address: u64, polls: bool, changes: u64) {
        if changes != self.changes || self.misses >= MISSES {
            *self = Self { address, changes, ..Self::default() };
        } else if address == self.address {
            self.misses = 0;
            self.score = self.score.saturating_add(if polls { PLAIN_READS / POLLS } else { 1 });
        } else {
            self.misses += if polls { 1 } else { MISSES / POLLS };
        }
    }

    /// Whether the thread is waiting. It then starts to count afresh.
    #[inline]
    pub fn take(&mut self) -> bool {
        let waits = self.score >= PLAIN_READS;
        if waits {
            self.score = 0;
        }
        waits
    }
}
