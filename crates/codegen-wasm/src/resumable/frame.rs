//! This path's part of a worker's frame, and its two kinds of stack.

use cuda2wasm_format::{Cause, abi};
use cuda2wasm_ir::{CompareOp, Function};

use crate::code::{Code, Node};

/// Offsets in the worker's frame. `printf`'s arguments and the common stack come after them.
pub mod block {
    use crate::launch::FrameLayout;

    /// `[u32; 3]`: `blockIdx`.
    pub const INDEX: u32 = FrameLayout::OWN;
    /// The address of the running thread's record.
    pub const THREAD: u32 = INDEX + 12;
    /// The votes of the threads that have reached a barrier so far.
    pub const VOTES: u32 = THREAD + 4;
    /// The votes at the barrier that opened last.
    pub const COUNTED: u32 = VOTES + 4;
    /// Whether the barrier that threads are reaching is one for the whole grid.
    pub const FOR_GRID: u32 = COUNTED + 4;
    /// In a cooperative launch, the block's [`Standing`](crate::resumable::resident::Standing).
    pub const STANDING: u32 = FOR_GRID + 4;
    /// The one record that the threads of a kernel use in turn, if they never wait.
    pub const ONLY_THREAD: u32 = STANDING + 4;
    /// For each warp, the scheduler's sets of lanes.
    pub const WARPS: u32 = ONLY_THREAD + super::thread::IDENTITY;
    /// Bytes for each warp.
    pub const WARP: u32 = 16;
    pub const END: u32 = WARPS + WARP * super::WARPS;
}

const WARPS: u32 = abi::MAX_THREADS / abi::WARP_SIZE;

/// Offsets in a thread's record, which its own stack follows.
pub mod thread {
    /// `[u32; 3]`: `threadIdx`.
    pub const INDEX: u32 = 0;
    pub const RANK: u32 = 12;
    /// The end of the fields that a thread has even if it never waits.
    pub const IDENTITY: u32 = 16;
    /// The segment with which it goes on.
    pub const NEXT: u32 = 16;
    /// The address of its innermost call.
    pub const CALL: u32 = 20;
    /// The lanes that it waits for.
    pub const MASK: u32 = 24;
    /// The lane whose value it wants, or [`BALLOT`](super::BALLOT).
    pub const SOURCE: u32 = 28;
    /// `u64`: its value for other lanes, or the place at which it waits for its turn.
    pub const OFFER: u32 = 32;
    /// `u64`: what the wait gave it.
    pub const RESULT: u32 = 40;
    /// Counts down from all ones with each call, so that the deepest thread has the least.
    pub const LEVEL: u32 = 48;
    pub const END: u32 = 52;
}

/// A source that asks for a bit from every lane.
pub const BALLOT: u32 = abi::WARP_SIZE;
/// A source that the scheduler sets to make a thread report a deadlock at its own line.
pub const DEADLOCKED: u32 = BALLOT + 1;

/// Why a thread stopped. A segment gives one of these, or the table index of the next segment.
#[derive(Clone, Copy)]
pub enum Stop {
    Returned = -1,
    Barrier = -2,
    Lanes = -3,
    Turn = -4,
}

/// A stack in memory for the calls of some functions.
#[derive(Clone, Copy)]
pub struct Stack {
    pub size: u32,
    /// Without recursion it has room for every function at once, and needs no checks.
    limit: Option<u32>,
}

/// How far past the limit the device library may go, so that an overflow names a user's line.
const LIBRARY_MARGIN: u32 = 1024;

impl Stack {
    /// `calls` are the bytes for one call of each function, and `recursion` is the room for more
    /// if they recurse. It gives `None` if the stack would be larger than `most`.
    pub fn new(calls: &[u32], recursion: Option<u32>, most: u32) -> Option<Self> {
        let once = calls.iter().try_fold(0u32, |sum, &bytes| sum.checked_add(bytes))?;
        let largest = calls.iter().copied().max().unwrap_or(0);
        (once <= most).then(|| {
            let limit = recursion.map(|more| once + more);
            Self { size: limit.map_or(once, |limit| limit + LIBRARY_MARGIN + largest), limit }
        })
    }

    pub fn recurses(self) -> bool {
        self.limit.is_some()
    }

    /// Traps if `caller` may not start a call `used` bytes into the stack.
    pub fn check(self, code: &mut Code, caller: &Function, used: Node) {
        if let Some(limit) = self.limit {
            check_depth(code, caller, used, limit);
        }
    }
}

/// Traps if `used` is past `limit`.
pub fn check_depth(code: &mut Code, caller: &Function, used: Node, limit: u32) {
    let limit = code.word(limit + if caller.library { LIBRARY_MARGIN } else { 0 });
    let overflows = code.compare(CompareOp::Ult, limit, used);
    code.trap_if(overflows, Cause::StackOverflow);
}
