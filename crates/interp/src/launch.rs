//! What a caller gives the interpreter, and what it gets back.

use std::sync::atomic::AtomicBool;

use cuda2wasm_format::Cause;
use cuda2wasm_ir::Span;

/// One launch of a kernel. The caller has checked it against the kernel's parameters and limits.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// An index into the module's kernels.
    pub kernel: usize,
    /// `gridDim`.
    pub grid: [u32; 3],
    /// `blockDim`.
    pub block: [u32; 3],
    /// Bytes of dynamic shared memory.
    pub dynamic_shared: u32,
    /// Whether every block is resident, as a grid barrier needs.
    pub cooperative: bool,
    /// The arguments, each at its parameter's offset. A pointer is a device address.
    pub arguments: &'a [u8],
    /// The offset in memory of the module's globals, which the caller has initialised.
    pub globals: u32,
}

impl Launch<'_> {
    /// The `threadIdx` of the thread with this rank.
    pub fn thread_idx(&self, rank: u32) -> [u32; 3] {
        let [width, height, _] = self.block;
        [rank % width, rank / width % height, rank / width / height]
    }
}

/// What a kernel can see of the world.
pub struct Host<'a> {
    /// Device memory. An access outside it is a fault.
    pub memory: &'a mut [u8],
    /// The device address of the first byte of `memory`, at least 2^32.
    pub base: u64,
    /// Takes each `printf`, in the order in which they run. An error is that thread's fault.
    pub print: &'a mut dyn FnMut(Print) -> Result<(), Cause>,
    /// Ends the launch soon after it is set.
    pub stop: &'a AtomicBool,
}

/// One thread's `printf`.
#[derive(Clone, Copy)]
pub struct Print<'a> {
    /// The device address of the format.
    pub format: u64,
    /// Zero-extended integers, the bits of doubles, and device addresses.
    pub arguments: &'a [u64],
    /// The memory that the thread can read, its own and its block's included.
    pub memory: &'a dyn ReadMemory,
}

/// Memory by device address.
pub trait ReadMemory {
    /// The bytes from `address` to the end of the memory that it lies in.
    fn bytes_from(&self, address: u64) -> Option<&[u8]>;
}

/// Why a launch ended early, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause:?} in block {block:?}, thread {thread:?}")]
pub struct Fault {
    /// What went wrong.
    pub cause: Cause,
    /// The place in the innermost function that is not part of the device library.
    pub span: Span,
    /// `blockIdx`.
    pub block: [u32; 3],
    /// `threadIdx`.
    pub thread: [u32; 3],
}
