//! The scheduler: runs a block's threads by the rules of [`cuda2wasm_ir::schedule`].

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::FuncId;
use cuda2wasm_ir::schedule::{PATIENCE, SHORT_PATIENCE};

use crate::Fault;
use crate::thread::{Thread, Wait, World};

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

/// The threads of whichever block is running.
pub struct Block {
    kernel: FuncId,
    arguments: Vec<u64>,
    states: Vec<State>,
    threads: Vec<Thread>,
    /// Threads that have returned, so that a kernel which never waits needs only one.
    spare: Vec<Thread>,
    patience: u32,
}

impl Block {
    pub fn new(kernel: FuncId, arguments: Vec<u64>, shape: [u32; 3]) -> Self {
        let count = shape.iter().product::<u32>() as usize;
        let threads = std::iter::repeat_with(Thread::default).take(count).collect();
        let states = vec![State::Fresh; count];
        Self { kernel, arguments, states, threads, spare: Vec::new(), patience: PATIENCE }
    }

    pub fn run(&mut self, world: &mut World) -> Result<(), Fault> {
        self.states.fill(State::Fresh);
        loop {
            self.patience = PATIENCE;
            while self.round(world)? {}
            let in_warp_op = |state: &State| matches!(state, State::Waiting(Wait::Lanes { .. }));
            if let Some(rank) = self.states.iter().position(in_warp_op) {
                return Err(self.fault(Cause::Deadlock, rank, world));
            }
            if self.states.iter().all(|&state| state == State::Returned) {
                return Ok(());
            }
            self.open_barrier();
        }
    }

    /// Advances every warp, and says whether a lane is left resting.
    fn round(&mut self, world: &mut World) -> Result<bool, Fault> {
        for first in (0..self.states.len()).step_by(WARP) {
            let mut passes = 0;
            loop {
                for rank in self.warp(first) {
                    self.resume(rank, world).map_err(|cause| self.fault(cause, rank, world))?;
                }
                if !self.pair_up(first) && !self.take_turn(first, &mut passes) {
                    break;
                }
            }
        }
        let resting = self.states.iter_mut().filter(|state| **state == State::Resting);
        Ok(resting.map(|state| *state = State::Ready).count() > 0)
    }

    fn resume(&mut self, rank: usize, world: &mut World) -> Result<(), Cause> {
        let thread = &mut self.threads[rank];
        match self.states[rank] {
            State::Fresh => {
                *thread = self.spare.pop().unwrap_or_default();
                thread.start(rank as u32, self.kernel, &self.arguments, world)?;
            }
            State::Ready => {}
            _ => return Ok(()),
        }
        self.states[rank] = thread.run(world)?.map_or(State::Returned, State::Waiting);
        if self.states[rank] == State::Returned {
            self.spare.push(std::mem::take(thread));
        }
        Ok(())
    }

    fn warp(&self, first: usize) -> std::ops::Range<usize> {
        first..self.states.len().min(first + WARP)
    }

    /// A bit for each lane of the warp whose state passes `test`.
    fn lanes(&self, first: usize, test: impl Fn(State) -> bool) -> u32 {
        self.warp(first).map(|rank| u32::from(test(self.states[rank])) << (rank - first)).sum()
    }

    fn wake(&mut self, rank: usize, result: u64, state: State) {
        self.threads[rank].give(result);
        self.states[rank] = state;
    }

    /// Ends each warp operation whose lanes have all arrived, and says whether there was one.
    fn pair_up(&mut self, first: usize) -> bool {
        let alive = self.lanes(first, |state| state != State::Returned);
        let partners = |state| match state {
            State::Waiting(Wait::Lanes { mask, .. }) => Some(mask & alive),
            _ => None,
        };
        let (mut left, mut paired) = (self.lanes(first, |state| partners(state).is_some()), false);
        while left != 0 {
            let named = partners(self.states[first + left.trailing_zeros() as usize]);
            let group = self.lanes(first, |state| partners(state) == named);
            if named.is_some_and(|named| named & !group == 0) {
                self.exchange(first, group);
                paired = true;
            }
            left &= !group;
        }
        paired
    }

    fn exchange(&mut self, first: usize, group: u32) {
        let (mut values, mut sources, mut ballot) = ([0; WARP], [None; WARP], 0);
        for lane in members(group) {
            if let State::Waiting(Wait::Lanes { value, source, .. }) = self.states[first + lane] {
                (values[lane], sources[lane]) = (value, source);
                ballot |= u64::from(value != 0) << lane;
            }
        }
        for lane in members(group) {
            let result = sources[lane].map_or(ballot, |source| values[source as usize]);
            self.wake(first + lane, result, State::Ready);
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
        members(group).for_each(|lane| self.wake(first + lane, group.into(), next));
        true
    }

    fn open_barrier(&mut self) {
        let voted = |state: &&State| **state == State::Waiting(Wait::Barrier { vote: true });
        let votes = self.states.iter().filter(voted).count();
        for rank in 0..self.states.len() {
            if self.states[rank] != State::Returned {
                self.wake(rank, votes as u64, State::Ready);
            }
        }
    }

    fn fault(&self, cause: Cause, rank: usize, world: &World) -> Fault {
        let span = self.threads[rank].span(world).unwrap_or(world.functions[self.kernel].span);
        Fault { cause, span, block: world.block_idx, thread: world.thread_idx(rank as u32) }
    }
}

/// The lanes in a set, in ascending order.
fn members(lanes: u32) -> impl Iterator<Item = usize> {
    (0..WARP).filter(move |lane| lanes >> lane & 1 != 0)
}
