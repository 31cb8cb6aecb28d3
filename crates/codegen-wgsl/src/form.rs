//! The choices that tell one of a kernel's shaders from another.

use crate::legalize::Prepared;

/// How one shader maps a kernel onto WebGPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub memory: Memory,
    pub threads: Threads,
    pub doubles: Doubles,
    /// Whether an array that gets 16-bit stores may have elements of that size.
    pub shorts: bool,
}

/// Which arithmetic a shader's `double` uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubles {
    Native,
    Software,
}

/// How a shader reaches buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Each pointer is traced to a binding of its own.
    Bound,
    /// The same, and an access far outside a binding is a fault.
    Watched,
    /// A pointer is a device address, which each access looks up in one heap.
    Heap,
}

/// How a shader runs a block's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// Each is an invocation, and warps are subgroups.
    Subgroups,
    /// Each is an invocation, and warps trade through workgroup memory.
    Direct,
    /// An invocation takes up to four in turn, and whatever may pass a default limit is moved.
    Folded,
}

impl Form {
    /// The form that runs every launch of a kernel.
    pub const GENERAL: Self = Self {
        memory: Memory::Heap,
        threads: Threads::Folded,
        doubles: Doubles::Software,
        shorts: false,
    };

    /// The fastest form of a kernel that needs no optional feature.
    pub fn fast(kernel: &Prepared) -> Self {
        let memory = if kernel.untraced.is_some() { Memory::Heap } else { Memory::Bound };
        Self { memory, threads: Threads::Direct, ..Self::GENERAL }
    }
}
