//! What a tool can see of a launch, and change.

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::{Access, AtomicOp, FuncId, GlobalId, Op, ShuffleMode, Slot, Type};

use crate::{Pc, View};

/// A register's contents.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word<Mark> {
    /// The value, zero-extended.
    pub bits: u64,
    /// What the monitor knows of it.
    pub mark: Mark,
}

impl<Mark: Default> From<u64> for Word<Mark> {
    #[inline]
    fn from(bits: u64) -> Self {
        Self { bits, mark: Mark::default() }
    }
}

/// What a lane brings to an operation of its warp.
#[derive(Clone, Copy, Debug, Default)]
pub enum WarpOp<Mark> {
    /// `__syncwarp`
    #[default]
    Sync,
    /// A ballot, with its vote.
    Vote(Word<Mark>),
    /// A shuffle.
    Shuffle {
        /// Which kind.
        mode: ShuffleMode,
        /// What it gives.
        value: Word<Mark>,
        /// The lane that it reads.
        source: Word<Mark>,
    },
}

/// The lanes in a set, in ascending order.
#[inline]
pub fn lanes_in(mut set: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = set.trailing_zeros() as usize;
        set &= set.wrapping_sub(1);
        (lane < abi::WARP_SIZE as usize).then_some(lane)
    })
}

/// Watches a launch. Each method's default is what the interpreter does when nothing watches.
///
/// A method speaks of the thread that was resumed last, and a [`Pc`] of its innermost call.
#[allow(unused_variables)]
pub trait Monitor {
    /// What it keeps with each value. Constants have the default.
    type Mark: Copy + Default + PartialEq;

    /// The next block starts in `seat`, which is free. Seats are numbered from 0.
    fn start_block(&mut self, seat: usize) {}
    /// The block in `seat` runs from now on.
    fn resume_block(&mut self, seat: usize) {}
    /// That block's threads have all returned.
    fn end_block(&mut self) {}
    /// The thread with this rank runs from now on.
    fn resume_thread(&mut self, rank: u32) {}
    /// The thread calls `function`, from `call` unless it is the kernel. Its slots take these
    /// bytes of local memory.
    fn enter(&mut self, call: Option<Pc>, function: FuncId, slots: std::ops::Range<u32>) {}
    /// The arguments of the call that has just been entered, unless it is the kernel.
    fn arguments(&mut self, arguments: &[Word<Self::Mark>]) {}
    /// The innermost call returns, with its first result.
    fn leave(&mut self, result: Option<&mut Word<Self::Mark>>) {}

    /// The mark of the kernel's parameter with this index.
    fn argument(&mut self, index: usize) -> Self::Mark {
        Self::Mark::default()
    }
    /// The mark of a slot's address.
    fn slot(&mut self, slot: Slot, address: u64) -> Self::Mark {
        Self::Mark::default()
    }
    /// The mark of a global's address.
    fn global(&mut self, global: GlobalId) -> Self::Mark {
        Self::Mark::default()
    }
    /// The mark of a pointer plus an index.
    fn displace(&mut self, pointer: Self::Mark, index: Self::Mark) -> Self::Mark {
        Self::Mark::default()
    }
    /// The mark of a result of type `ty`, from arguments of which one has a mark.
    fn compute(&mut self, op: Op, ty: Type, args: &[Word<Self::Mark>]) -> Self::Mark {
        Self::Mark::default()
    }

    /// Makes an [`Op::Load`].
    #[inline]
    fn load(
        &mut self,
        pc: Pc,
        memory: &View,
        access: Access,
        pointer: Word<Self::Mark>,
    ) -> Result<Word<Self::Mark>, Cause> {
        memory.load(pointer.bits, access.ty).map(Word::from)
    }
    /// Makes an [`Op::Store`].
    #[inline]
    fn store(
        &mut self,
        pc: Pc,
        memory: &mut View,
        access: Access,
        [pointer, value]: [Word<Self::Mark>; 2],
    ) -> Result<(), Cause> {
        memory.store(pointer.bits, access.ty, value.bits)
    }
    /// Makes an [`Op::Copy`], or without a source an [`Op::Zero`].
    fn copy(
        &mut self,
        pc: Pc,
        memory: &mut View,
        [size, align]: [u32; 2],
        target: Word<Self::Mark>,
        source: Option<Word<Self::Mark>>,
    ) -> Result<(), Cause> {
        memory.copy(target.bits, source.map(|source| source.bits), size)
    }
    /// Makes an [`Op::Atomic`]. An only operand is given twice.
    fn atomic(
        &mut self,
        pc: Pc,
        memory: &mut View,
        (op, ty): (AtomicOp, Type),
        [pointer, first, last]: [Word<Self::Mark>; 3],
    ) -> Result<Word<Self::Mark>, Cause> {
        memory.atomic(pointer.bits, op, ty, [first.bits, last.bits]).map(Word::from)
    }
    /// The thread makes an [`Op::Fence`].
    fn fence(&mut self) {}
    /// The thread is about to print.
    fn print(&mut self, pc: Pc, arguments: &[Word<Self::Mark>]) {}

    /// The thread chooses its way.
    #[inline]
    fn branch(&mut self, pc: Pc, condition: Word<Self::Mark>) -> Result<(), Cause> {
        Ok(())
    }
    /// The thread ends a pass of a loop. With `true` it seems to wait for another thread, so the
    /// others get to run, and after them other blocks.
    fn repeat(&mut self, pc: Pc) -> bool {
        false
    }

    /// The thread starts to wait at a barrier.
    fn reach_barrier(&mut self, pc: Pc, vote: Option<Word<Self::Mark>>) {}
    /// Every thread of the block has reached a barrier or returned.
    fn open_barrier(&mut self) {}
    /// Every block has passed its own part of a grid barrier, or ended.
    fn open_grid_barrier(&mut self) {}
    /// The thread starts to wait for the lanes in `mask`.
    fn reach_warp_op(&mut self, pc: Pc, mask: Word<Self::Mark>, op: WarpOp<Self::Mark>) {}
    /// Ends the operation of the lanes in `group`, of the warp whose ranks start at `first`.
    /// Gives the marks of their results.
    fn exchange(&mut self, first: u32, group: u32) -> [Self::Mark; abi::WARP_SIZE as usize] {
        Default::default()
    }
    /// Whether lanes go on without those that can never join them. If not, that is a deadlock.
    fn breaks_deadlocks(&self) -> bool {
        false
    }
}

/// Watches nothing.
impl Monitor for () {
    type Mark = ();
}
