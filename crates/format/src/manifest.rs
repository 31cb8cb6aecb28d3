//! What a module says about itself, stored as JSON in a custom section.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{DataType, Param};

/// Everything that a host needs to load a module, launch its kernels and explain their faults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format's version: [`Manifest::VERSION`] when written.
    pub version: u32,
    /// The kernels.
    pub kernels: Vec<Kernel>,
    /// The module's `__device__` and `__constant__` data.
    pub globals: Globals,
    /// Source file names, which a [`Location`] indexes.
    pub files: Vec<String>,
    /// Where the code can trap, in ascending order of offset.
    pub sites: Vec<Site>,
    /// Edits that turn the stored module into the forms that an engine may support.
    pub patches: Patches,
}

impl Manifest {
    /// The version that this crate writes.
    pub const VERSION: u32 = 1;
    /// The custom section that holds the manifest as JSON.
    pub const SECTION: &str = "cuda2wasm.manifest";
    /// The custom section that holds the initial bytes of the globals. The rest start as zero.
    pub const DATA_SECTION: &str = "cuda2wasm.data";
}

/// A kernel that a host can launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// Its qualified C++ name, with template arguments. It is exported under this name.
    pub name: String,
    /// Its parameters.
    pub params: Vec<Param>,
    /// The most threads that a block may have.
    pub max_threads: u32,
    /// Bytes of static shared memory.
    pub static_shared: u32,
    /// The scratch memory that each worker needs.
    pub frame: Frame,
    /// How its threads run.
    pub path: Path,
    /// Where it is defined.
    pub location: Location,
    /// Whether it may call `malloc` or `free`, and so needs [`Globals::heap`] filled in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub heap: bool,
    /// Whether its blocks may start in any order, as it neither prints nor waits for another block.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unordered: bool,
    /// Whether it has a second export, which keeps every block resident.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cooperative: Option<Cooperative>,
}

impl Kernel {
    /// The name of the export for a cooperative launch.
    pub fn cooperative_export(&self) -> String {
        format!("cooperative:{}", self.name)
    }
}

/// Why a kernel can be launched with every block resident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cooperative {
    /// It has a loop that may wait for another block.
    Optional,
    /// It synchronises the grid, and cannot be launched in any other way.
    Required,
}

/// How a kernel's threads run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Path {
    /// As SIMD lanes.
    Vector,
    /// One at a time, each resumable.
    Scalar,
}

/// The size of a worker's frame: `fixed` bytes, the dynamic shared memory, then each thread's part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Bytes that do not depend on the launch. A multiple of 256.
    pub fixed: u32,
    /// Bytes for each thread of a block.
    pub per_thread: u32,
}

impl Frame {
    /// Bytes for a launch. Dynamic shared memory is rounded up to 256 bytes and followed by a
    /// margin of 256, and threads are rounded up to whole warps.
    pub fn size(self, threads: u32, dynamic_shared: u32) -> u64 {
        u64::from(self.fixed)
            + u64::from(dynamic_shared).next_multiple_of(256)
            + 256
            + u64::from(self.per_thread) * u64::from(threads).next_multiple_of(32)
    }
}

/// One block of memory that a host allocates when it loads the module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Globals {
    /// Its size in bytes.
    pub size: u32,
    /// The variables that a host may read and write.
    pub variables: Vec<Variable>,
    /// Offsets of 8-byte pointers in it, to which the host adds the block's device address.
    pub relocations: Vec<u32>,
    /// The offset of two `u64`, for the device address and the size of the
    /// [heap](crate::abi::heap).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heap: Option<u32>,
}

impl Globals {
    /// Turns the pointers in the block's initial bytes into device addresses.
    pub fn relocate(&self, bytes: &mut [u8], address: u64) {
        for &offset in &self.relocations {
            if let Some(pointer) = bytes[offset as usize..].first_chunk_mut() {
                *pointer = u64::from_le_bytes(*pointer).wrapping_add(address).to_le_bytes();
            }
        }
    }
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Its qualified C++ name.
    pub name: String,
    /// Bytes from the start of the globals.
    pub offset: u32,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
    /// Whether it is `__constant__`, so that no kernel writes it.
    pub constant: bool,
}

/// A place in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// An index into [`Manifest::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

/// A stretch of code, reaching to the next site, and what a trap in it means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// Bytes from the start of the module.
    pub offset: u32,
    /// The source that it came from.
    pub location: Location,
    /// What a trap here means.
    pub cause: Cause,
}

/// Why a kernel stopped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// An access outside device memory, a misaligned atomic, or a call through a bad pointer.
    Access,
    /// A failed `assert`, with its expression.
    Assert(String),
    /// `__trap()`, or code that was declared unreachable.
    Trap,
    /// Recursion used up the thread's stack.
    StackOverflow,
    /// Every remaining thread of a block waits for another.
    Deadlock,
    /// On WebGPU, threads in different branches wait for each other in ways that do not match.
    SplitWait,
    /// The host set the launch's stop flag.
    Stopped,
}

/// What the kernel did, such as `reached a trap`.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Access => "made an out-of-bounds or misaligned memory access",
            Self::Assert(expression) => return write!(f, "failed the assertion `{expression}`"),
            Self::Trap => "reached a trap",
            Self::StackOverflow => "had a stack overflow",
            Self::Deadlock => "reached a deadlock",
            Self::SplitWait => {
                "waits for a thread in another branch, which only the wasm back end can do"
            }
            Self::Stopped => "was stopped",
        })
    }
}

/// Same-length edits to the module's bytes, by the feature that each group needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patches {
    /// Import the memory as shared.
    pub shared_memory: Vec<Patch>,
    /// Use relaxed SIMD. Apply only where `relaxed_madd` is fused.
    pub relaxed_simd: Vec<Patch>,
}

/// Bytes to write at several places.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// The replacement.
    pub bytes: Vec<u8>,
    /// Where it goes, in bytes from the start of the module.
    pub offsets: Vec<u32>,
}
