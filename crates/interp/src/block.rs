//! The scheduler: runs a block's threads by the rules of [`cuda2wasm_ir::schedule`].

use std::mem;

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::schedule::{PATIENCE, ROUNDS_AT_A_TIME, SHORT_PATIENCE};

use crate::thread::{Thread, Wait};
use crate::world::World;
use crate::{Fault, Monitor, Word, lanes_in};

const WARP: usize = abi::WARP_SIZE as usize;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Fresh,
    Ready,
    /// Ready in the next round.
    Resting,
    Waiting(Wait),
    Returned,
}

impl State {
    fn is_at_grid_barrier(self) -> bool {
        matches!(self, Self::Waiting(Wait::Barrier { for_grid: true, .. }))
    }

    fn is_in_warp_op(self) -> bool {
        matches!(self, Self::Waiting(Wait::Lanes { .. }))
    }
}

/// Why a block stopped running.
pub enum Progress {
    Ended,
    /// It may be waiting for another block.
    Stalled,
    /// It goes on when every other block has ended or is there too.
    AtGridBarrier,
}

/// The threads and shared memory of one block. They serve another after it ends.
pub struct Block<M: Monitor> {
    /// Tells it apart from the others that exist.
    seat: usize,
    index: [u32; 3],
    shared: Vec<u8>,
    states: Vec<State>,
    threads: Vec<Thread<M>>,
    /// Threads that have returned, so that a kernel which never waits needs only one.
    spare: Vec<Thread<M>>,
    patience: u32,
    /// Whether a thread has spun in this round.
    spins: bool,
}

impl<M: Monitor> Block<M> {
    pub fn new(seat: usize, shape: [u32; 3], shared_bytes: u32) -> Self {
        let count = shape.iter().product::<u32>() as usize;
        Self {
            seat,
            index: [0; 3],
            shared: vec![0; shared_bytes as usize],
            states: vec![State::Fresh; count],
            threads: std::iter::repeat_with(Thread::default).take(count).collect(),
            spare: Vec::new(),
            patience: PATIENCE,
            spins: false,
        }
    }

    pub fn start(&mut self, index: [u32; 3], world: &mut World<M>) {
        (self.index, self.patience) = (index, PATIENCE);
        self.states.fill(State::Fresh);
        world.monitor.start_block(self.seat);
    }

    /// Its index, with the slowest-changing axis first.
    pub fn order(&self) -> [u32; 3] {
        let [x, y, z] = self.index;
        [z, y, x]
    }

    pub fn run(&mut self, world: &mut World<M>) -> Result<Progress, Fault> {
        world.block_idx = self.index;
        world.monitor.resume_block(self.seat);
        mem::swap(&mut self.shared, &mut world.memory.shared);
        let progress = self.advance(world);
        mem::swap(&mut self.shared, &mut world.memory.shared);
        progress
    }

    fn advance(&mut self, world: &mut World<M>) -> Result<Progress, Fault> {
        let mut rounds = 0;
        loop {
            while self.round(world)? {
                rounds += u32::from(world.launch.cooperative);
                if mem::take(&mut self.spins) || rounds == ROUNDS_AT_A_TIME {
                    return Ok(Progress::Stalled);
                }
            }
            if let Some(rank) = self.states.iter().position(|state| state.is_in_warp_op()) {
                if !world.monitor.breaks_deadlocks() {
                    return Err(self.fault(Cause::Deadlock, rank, world));
                }
                let first = rank / WARP * WARP;
                self.exchange(first, self.partners(first, rank % WARP).0, world.monitor);
            } else if self.states.iter().all(|&state| state == State::Returned) {
                world.monitor.end_block();
                return Ok(Progress::Ended);
            } else {
                let for_grid = self.states.iter().any(|state| state.is_at_grid_barrier());
                world.monitor.open_barrier();
                self.open_barrier();
                if for_grid {
                    return Ok(Progress::AtGridBarrier);
                }
            }
        }
    }

    /// Advances every warp, and says whether a lane is left resting.
    fn round(&mut self, world: &mut World<M>) -> Result<bool, Fault> {
        for first in (0..self.states.len()).step_by(WARP) {
            let mut passes = 0;
            loop {
                for rank in self.warp(first) {
                    self.resume(rank, world).map_err(|cause| self.fault(cause, rank, world))?;
                }
                if !self.pair_up(first, world.monitor) && !self.take_turn(first, &mut passes) {
                    break;
                }
            }
        }
        let resting = self.states.iter_mut().filter(|state| **state == State::Resting);
        Ok(resting.map(|state| *state = State::Ready).count() > 0)
    }

    fn resume(&mut self, rank: usize, world: &mut World<M>) -> Result<(), Cause> {
        let (thread, state) = (&mut self.threads[rank], &mut self.states[rank]);
        if !matches!(state, State::Fresh | State::Ready) {
            return Ok(());
        }
        world.monitor.resume_thread(rank as u32);
        if *state == State::Fresh {
            *thread = self.spare.pop().unwrap_or_default();
            thread.start(rank as u32, world)?;
        }
        *state = match thread.run(world)? {
            Some(Wait::Spin) => {
                self.spins = true;
                State::Resting
            }
            Some(wait) => State::Waiting(wait),
            None => {
                self.spare.push(mem::take(thread));
                State::Returned
            }
        };
        Ok(())
    }

    fn warp(&self, first: usize) -> std::ops::Range<usize> {
        first..self.states.len().min(first + WARP)
    }

    /// A bit for each lane of the warp whose state passes `test`.
    fn lanes(&self, first: usize, test: impl Fn(State) -> bool) -> u32 {
        self.warp(first).map(|rank| u32::from(test(self.states[rank])) << (rank - first)).sum()
    }

    fn wake(&mut self, rank: usize, result: Word<M::Mark>, state: State) {
        self.threads[rank].give(result);
        self.states[rank] = state;
    }

    /// The lanes that wait with the same mask as this one, and the living lanes that it names.
    fn partners(&self, first: usize, lane: usize) -> (u32, u32) {
        let alive = self.lanes(first, |state| state != State::Returned);
        let named = |state| match state {
            State::Waiting(Wait::Lanes { mask, .. }) => Some(mask & alive),
            _ => None,
        };
        let own = named(self.states[first + lane]);
        (self.lanes(first, |state| named(state) == own), own.unwrap_or_default())
    }

    /// Ends each warp operation whose lanes have all arrived, and says whether there was one.
    fn pair_up(&mut self, first: usize, monitor: &mut M) -> bool {
        let (mut left, mut paired) = (self.lanes(first, State::is_in_warp_op), false);
        while left != 0 {
            let (group, named) = self.partners(first, left.trailing_zeros() as usize);
            if named & !group == 0 {
                self.exchange(first, group, monitor);
                paired = true;
            }
            left &= !group;
        }
        paired
    }

    fn exchange(&mut self, first: usize, group: u32, monitor: &mut M) {
        let (mut values, mut sources, mut ballot) = ([0; WARP], [None; WARP], 0);
        for lane in lanes_in(group) {
            if let State::Waiting(Wait::Lanes { value, source, .. }) = self.states[first + lane] {
                (values[lane], sources[lane]) = (value, source);
                ballot |= u64::from(value != 0) << lane;
            }
        }
        let marks = monitor.exchange(first as u32, group);
        for lane in lanes_in(group) {
            let bits = sources[lane].map_or(ballot, |source| values[source as usize]);
            self.wake(first + lane, Word { bits, mark: marks[lane] }, State::Ready);
        }
    }

    /// Gives the turn to the lanes at the earliest place, and says whether any waited for it.
    fn take_turn(&mut self, first: usize, passes: &mut u32) -> bool {
        let turn = |state| match state {
            State::Waiting(Wait::Turn { place, ends_loop }) => Some((place, ends_loop)),
            _ => None,
        };
        let earliest = self.warp(first).filter_map(|rank| turn(self.states[rank])).min();
        let Some((_, ends_loop)) = earliest else { return false };
        let group = self.lanes(first, |state| turn(state) == earliest);
        let next = if !ends_loop {
            State::Ready
        } else if group == self.lanes(first, |state| turn(state).is_some()) {
            State::Resting
        } else if *passes < self.patience {
            *passes += 1;
            State::Ready
        } else {
            (*passes, self.patience) = (0, SHORT_PATIENCE);
            State::Resting
        };
        lanes_in(group).for_each(|lane| self.wake(first + lane, u64::from(group).into(), next));
        true
    }

    fn open_barrier(&mut self) {
        let voted =
            |state: &&State| matches!(state, State::Waiting(Wait::Barrier { vote: true, .. }));
        let votes = self.states.iter().filter(voted).count() as u64;
        for rank in 0..self.states.len() {
            if self.states[rank] != State::Returned {
                self.wake(rank, votes.into(), State::Ready);
            }
        }
        self.patience = PATIENCE;
    }

    fn fault(&self, cause: Cause, rank: usize, world: &World<M>) -> Fault {
        let span = self.threads[rank].span(world).unwrap_or(world.functions[world.kernel].span);
        Fault { cause, span, block: self.index, thread: world.launch.thread_idx(rank as u32) }
    }
}
