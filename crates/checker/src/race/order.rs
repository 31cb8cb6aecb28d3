//! Which accesses happen before a thread's next one.
//!
//! Threads run one at a time, so one counter serves as every thread's clock. It advances at each
//! synchronisation. Barriers and `__syncwarp` need only a time each. What fences publish goes from
//! thread to thread in a [`Clock`], which most kernels never have.

use cuda2wasm_format::abi;
use cuda2wasm_interp::lanes_in;
use rustc_hash::FxHashMap;

use super::Record;
use super::clock::Clock;

const WARP: usize = abi::WARP_SIZE as usize;

/// Whose accesses a fence orders its thread's with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Block,
    Device,
}

/// What a [`Clock`] has a time for. Its accesses before that time are known.
enum Key {
    /// With a block's serial number and a rank.
    Thread(u64, u32),
    Block(u64),
    /// The atomic and volatile writes to an address, which one that reads it has seen.
    Signals(u64),
}

impl Key {
    fn bits(self) -> u64 {
        let ranks = u64::from(abi::MAX_THREADS);
        match self {
            Self::Thread(block, rank) => block * 2 * ranks + u64::from(rank),
            Self::Block(block) => block * 2 * ranks + ranks,
            Self::Signals(address) => 1 << 63 | address >> 2,
        }
    }
}

#[derive(Clone, Default)]
struct Clocks {
    known: Clock,
    /// What it knew at its latest fence of each [`Scope`], or a wider one.
    fenced: [Clock; 2],
}

impl Clocks {
    fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        self.fenced.iter_mut().zip(&other.fenced).for_each(|(own, other)| own.join(other));
    }
}

/// What the threads of one block know.
#[derive(Default)]
pub struct BlockOrder {
    serial: u64,
    started: u64,
    /// When it started or last passed a barrier.
    barrier: u64,
    /// For each thread, when it last met each lane of its warp. It may be short, as may `clocks`.
    met: Vec<[u64; WARP]>,
    clocks: Vec<Clocks>,
    /// What its threads have published to each other, by address.
    published: FxHashMap<u64, Clock>,
}

impl BlockOrder {
    fn clocks(&mut self, rank: u32) -> &mut Clocks {
        self.clocks.resize(self.clocks.len().max(rank as usize + 1), Clocks::default());
        &mut self.clocks[rank as usize]
    }

    /// Gives each of the threads all that any of them has.
    fn pool(&mut self, ranks: impl Iterator<Item = u32> + Clone) {
        if !self.clocks.is_empty() {
            let mut all = Clocks::default();
            ranks.clone().for_each(|rank| all.join(self.clocks(rank)));
            ranks.for_each(|rank| *self.clocks(rank) = all.clone());
        }
    }
}

/// The order of a launch's accesses.
#[derive(Default)]
pub struct Order {
    now: u64,
    /// When the running block last resumed.
    resumed: u64,
    /// When the grid last passed a barrier, or zero.
    grid_barrier: u64,
    /// Each time that a block resumed, and its serial number.
    turns: Vec<(u64, u64)>,
    blocks: u64,
    /// What has been published to the whole device, by address.
    published: FxHashMap<u64, Clock>,
}

impl Order {
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub fn start_block(&mut self, block: &mut BlockOrder) {
        (block.serial, self.blocks) = (self.blocks, self.blocks + 1);
        (block.started, block.barrier) = (self.now + 1, self.now + 1);
        block.clocks.clear();
        block.published.clear();
    }

    pub fn resume_block(&mut self, block: &BlockOrder) {
        self.resumed = self.tick();
        self.turns.push((self.resumed, block.serial));
    }

    /// How many blocks started before the one that made an access.
    pub fn block_of(&self, record: Record) -> u64 {
        self.turns[self.turns.partition_point(|&(time, _)| time <= record.time()) - 1].1
    }

    pub fn pass_barrier(&mut self, block: &mut BlockOrder, threads: u32) {
        block.barrier = self.tick();
        block.pool(0..threads);
    }

    pub fn pass_grid_barrier(&mut self) {
        self.grid_barrier = self.tick();
    }

    /// Orders the accesses of some lanes of the warp whose ranks start at `first`.
    pub fn meet(&mut self, block: &mut BlockOrder, first: u32, lanes: u32) {
        block.met.resize(block.met.len().max(first as usize + WARP), [0; WARP]);
        let (warp, now) = (&mut block.met[first as usize..], self.tick());
        let mut met = [now; WARP];
        for other in lanes_in(!lanes) {
            met[other] = lanes_in(lanes).map(|lane| warp[lane][other]).max().unwrap_or(0);
        }
        lanes_in(lanes).for_each(|lane| warp[lane] = met);
        block.pool(lanes_in(lanes).map(|lane| first + lane as u32));
    }

    pub fn fence(&mut self, block: &mut BlockOrder, rank: u32, scope: Scope) {
        let (mut clock, first) = (block.clocks(rank).known.clone(), rank - rank % abi::WARP_SIZE);
        for (other, &time) in (first..).zip(block.met.get(rank as usize).into_iter().flatten()) {
            if time > block.barrier {
                clock.raise(Key::Thread(block.serial, other).bits(), time);
            }
        }
        clock.raise(Key::Block(block.serial).bits(), block.barrier);
        clock.raise(Key::Thread(block.serial, rank).bits(), self.tick());
        block.clocks(rank).fenced[..=scope as usize].fill(clock);
    }

    /// A thread has written a flag, which threads within `reach` can read.
    pub fn release(&mut self, block: &mut BlockOrder, rank: u32, address: u64, reach: Scope) {
        let Some(Clocks { fenced, .. }) = block.clocks.get(rank as usize) else { return };
        let places = [&mut block.published, &mut self.published].into_iter().zip(fenced);
        for (published, clock) in places.take(reach as usize + 1) {
            if !clock.is_empty() {
                published.entry(address).or_default().join(clock);
            }
        }
    }

    /// A thread has read a flag. With `is_news`, it had not known of every write to it.
    pub fn acquire(&mut self, block: &mut BlockOrder, rank: u32, address: u64, is_news: bool) {
        let published = [&block.published, &self.published].map(|it| it.get(&address).cloned());
        published.iter().flatten().for_each(|clock| block.clocks(rank).known.join(clock));
        if is_news {
            block.clocks(rank).known.raise(Key::Signals(address).bits(), self.tick());
        }
    }

    /// What a thread knows as it accesses `address`, which threads within `reach` can.
    #[inline]
    pub fn sight<'a>(
        &'a self,
        block: &'a BlockOrder,
        rank: u32,
        address: u64,
        reach: Scope,
    ) -> Sight<'a> {
        let (settled, own) = match reach {
            Scope::Block => (block.barrier, block.barrier),
            Scope::Device => (self.grid_barrier.max(1), self.resumed),
        };
        Sight { order: self, block, rank, address, settled, own }
    }
}

/// What one thread knows as it makes an access.
pub struct Sight<'a> {
    order: &'a Order,
    block: &'a BlockOrder,
    rank: u32,
    address: u64,
    /// Every thread that can reach the address knows the accesses before this time.
    settled: u64,
    /// Those from this time on are the block's own.
    own: u64,
}

impl Sight<'_> {
    /// Whether nothing can race with an access any more.
    #[inline]
    pub fn is_settled(&self, record: Record) -> bool {
        record.time() < self.settled
    }

    /// Whether an access is surely this block's.
    #[inline]
    pub fn is_own(&self, record: Record) -> bool {
        record.time() >= self.own
    }

    /// Whether an earlier access happens before this one.
    #[inline(always)]
    pub fn knows(&self, record: Record) -> bool {
        let has_paused = || self.block.started < self.own && record.time() >= self.block.started;
        if self.is_settled(record) || self.is_own(record) && self.knows_in_block(record) {
            return true;
        }
        (!self.block.clocks.is_empty() || !self.is_own(record) && has_paused())
            && self.knows_from_afar(record)
    }

    #[inline(always)]
    fn knows_in_block(&self, record: Record) -> bool {
        let (time, rank) = (record.time(), record.rank());
        let met =
            || self.block.met.get(self.rank as usize).map_or(0, |it| it[rank as usize % WARP]);
        time < self.block.barrier
            || rank == self.rank
            || (rank ^ self.rank) < abi::WARP_SIZE && time < met()
    }

    fn knows_from_afar(&self, record: Record) -> bool {
        let block =
            if self.is_own(record) { self.block.serial } else { self.order.block_of(record) };
        if block == self.block.serial && self.knows_in_block(record) {
            return true;
        }
        let Some(Clocks { known, .. }) = self.block.clocks.get(self.rank as usize) else {
            return false;
        };
        let is_before = |key: Key| record.time() < known.get(key.bits());
        is_before(Key::Block(block))
            || is_before(Key::Thread(block, record.rank()))
            || record.manner().signals() && is_before(Key::Signals(self.address))
    }
}
