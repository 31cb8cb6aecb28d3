//! The protocol between a module and its host.
//!
//! Each kernel is exported as `(launch: i32, frame: i32) -> ()`. Every worker calls it with the
//! same launch record and a frame of its own, and it returns when no block is left to claim.

/// The module name of every import.
pub const IMPORT_MODULE: &str = "env";
/// The imported memory, of 1 to [`MAX_PAGES`] pages.
pub const IMPORT_MEMORY: &str = "memory";
/// `(launch: i32, format: i32, arguments: i32, count: i32, block: i64) -> ()`: one thread's
/// `printf`. `arguments` holds `count` 8-byte values: integers zero-extended, doubles, and device
/// addresses. `block` is the block's linear index, by which a host may order its output.
pub const IMPORT_PRINT: &str = "print";
/// `() -> i64`: a monotonic clock in nanoseconds.
pub const IMPORT_CLOCK: &str = "clock";

/// Memory never reaches this offset, so that any access from here on traps.
pub const MEMORY_LIMIT: u32 = 0xF000_0000;
/// [`MEMORY_LIMIT`] in 64 KiB pages.
pub const MAX_PAGES: u32 = MEMORY_LIMIT >> 16;
/// The offset that stands for a device address outside the memory.
pub const WILD_OFFSET: u32 = 0xF400_0000;
/// The offset that stands for null. An address `n` below 2^27 is `NULL_OFFSET + n`.
pub const NULL_OFFSET: u32 = 0xF800_0000;
/// Bytes that a host leaves unallocated at each end of the memory, because a vector load may
/// read, and discard, this far around the address that a thread asked for.
pub const MARGIN: u32 = 4096;
/// The alignment of buffers, globals, launch records and frames.
pub const ALIGN: u32 = 256;

/// Bytes of the engine's own stack that a kernel may need, if its frames are as large as
/// wasmtime's can be. Recursion ends in a stack overflow fault before it takes more.
pub const ENGINE_STACK: u32 = 1 << 20;

/// The most threads in a block.
pub const MAX_THREADS: u32 = 1024;
/// The most threads, counted in whole warps, of a cooperative launch: a few times a large GPU's.
pub const MAX_RESIDENT: u64 = 1 << 20;
/// The most bytes of arguments that a kernel takes, as on a GPU.
pub const MAX_ARGUMENTS: u32 = 32764;
/// The threads in a warp.
pub const WARP_SIZE: u32 = 32;

/// Offsets in the launch record. The host writes every field.
pub mod launch {
    /// `u64`, zero at first: the linear index of the next block to claim.
    pub const NEXT_BLOCK: u32 = 0;
    /// `u32`, zero at first: the host sets it to make every worker trap soon.
    pub const STOP: u32 = 128;
    /// `u32`: the most blocks that a worker claims at a time, at least 1.
    pub const CHUNK: u32 = 132;
    /// `u64`: the number of blocks.
    pub const BLOCKS: u32 = 136;
    /// `u64`, at least 2^32 and 256-aligned: a device address is this plus an offset in memory.
    pub const BASE: u32 = 144;
    /// `[u32; 3]`: `gridDim`.
    pub const GRID_DIM: u32 = 152;
    /// `[u32; 3]`: `blockDim`.
    pub const BLOCK_DIM: u32 = 164;
    /// `u32`: bytes of dynamic shared memory.
    pub const DYNAMIC_SHARED: u32 = 176;
    /// `u32`: the offset of the module's globals in memory.
    pub const GLOBALS: u32 = 180;
    /// `u32`: a worker claims no more than one block in this many of those left, or else one, so
    /// that all workers end together. Zero sets no such limit.
    pub const TAPER: u32 = 184;
    /// `u32`, only in a cooperative launch: the offset of one more frame for each block.
    pub const RESIDENT: u32 = 188;
    /// `u32`, only in a cooperative launch: zero, and then the last round's [`PENDING`].
    pub const RESUME: u32 = 192;
    /// `u32`, only in a cooperative launch: zero at the start of each round. If it is not zero at
    /// the end, there is another.
    pub const PENDING: u32 = 196;
    /// The arguments, each at its parameter's offset. A pointer is a device address.
    pub const ARGUMENTS: u32 = 256;
}

/// Offsets in a worker's frame. The host need not initialise it, and may read these after a trap.
pub mod frame {
    /// `u64`: the linear index of the block being run.
    pub const BLOCK: u32 = 0;
    /// `u32`: how many consecutive blocks, from that one on, are being run as one.
    pub const JOINED: u32 = 8;
    /// Bytes before the kernel's own data.
    pub const HEADER: u32 = 256;
}

/// The memory that `malloc` hands out: one allocation for all the modules of a device.
pub mod heap {
    /// Its size in bytes unless the user chooses another, as on a GPU.
    pub const DEFAULT_SIZE: u64 = 8 << 20;

    /// How many of its first bytes a host must set to zero.
    pub fn header(size: u64) -> u64 {
        size.min(size / 64 + 32)
    }
}
