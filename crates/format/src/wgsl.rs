//! A module's WGSL shaders, and how a WebGPU host runs them.
//!
//! **Memory.** Each allocation, the module's globals included, is a storage buffer of its own, of
//! at most [`MAX_ALLOCATION`] bytes, padded to a multiple of [`PADDING`]. It has a number from 1 to
//! [`MAX_NUMBER`], and the device address of its byte `n` is `number << 32 | n`. Null is 0.
//! Numbers should be small, as the [`Resource::Directory`] has an entry for each.
//!
//! **A launch** takes these steps:
//!
//! 1. Take the first of the kernel's [`KernelShaders::shaders`] that fits: the device has its
//!    [`Shader::features`], the block is within its [`Shader::folded`] and
//!    [`Shader::workgroup_memory`], the device has enough storage bindings, and each [`Resource`]
//!    can be bound as it says. If there is none, report the [`KernelShaders::refusal`], or else the
//!    limit that the last shader passes. That one needs only WebGPU's default limits.
//! 2. Make a pipeline from [`Shaders::source`], after the `enable` lines that the implementation
//!    wants for the features. It starts at [`Shader::entry_point`], and its constants are in
//!    [`overrides`]. Workgroup memory need not start as zero.
//! 3. Bind [`Shader::bindings`] in group 0.
//! 4. Dispatch a workgroup for each block. A grid past the device's limit, or past the room in the
//!    [`Resource::Scratch`], is cut into boxes. Each box is a dispatch with its own
//!    [`launch::FIRST_BLOCK`].
//! 5. Copy the [`Resource::Heap`] back, and read the [`Resource::Report`], if they were bound.
//!
//! **Stopping.** WebGPU cannot interrupt a dispatch. A loop that does not count its way to an end
//! uses up [`launch::FUEL`] instead, and then faults with [`Cause::Stopped`].

use serde::{Deserialize, Serialize};

use crate::{Cause, Location, abi};

/// The most bytes in an allocation.
pub const MAX_ALLOCATION: u64 = 1 << 31;
/// The size of every buffer is a multiple of this, and not zero.
pub const PADDING: u32 = 16;
/// The highest number of an allocation. Those above stand for a shader's own memory.
pub const MAX_NUMBER: u32 = 0x7FFF_FFFF;
/// An access this many bytes or more outside an allocation is a fault.
pub const STRAY_MARGIN: u32 = 1 << 24;
/// The most invocations in the workgroup of a [`Shader::folded`] shader.
pub const FOLDED_INVOCATIONS: u32 = 256;

/// The pipeline constants. Every shader declares all of them.
pub mod overrides {
    /// `u32`: `blockDim`.
    pub const BLOCK_DIM: [&str; 3] = ["block_x", "block_y", "block_z"];
    /// `u32`: bytes of dynamic shared memory.
    pub const DYNAMIC_SHARED: &str = "dynamic_shared";
    /// `bool`: whether the device's `fma` rounds once. If it is false, as it is by default, an
    /// exact multiply-add is done in integers, and division and roots are the device's own.
    pub const FUSED: &str = "fused";
    /// A shader that finds [`FUSED`]. Run as one workgroup on a storage buffer of four zero bytes,
    /// it leaves them other than zero if `fma` rounds once.
    pub const FUSED_PROBE: &str = "\
        @group(0) @binding(0) var<storage, read_write> cell: f32;
        @compute @workgroup_size(1) fn main() {
            cell = fma(cell + 4097.0, cell + 4097.0, cell - 16785408.0);
        }";
}

/// Byte offsets in the [`Resource::Launch`].
pub mod launch {
    /// `[u32; 3]`: `gridDim`.
    pub const GRID_DIM: u32 = 0;
    /// `u32`: zero. A driver cannot know that, and so cannot rearrange arithmetic across it.
    pub const ZERO: u32 = 12;
    /// `[u32; 3]`: the `blockIdx` of this dispatch's first workgroup.
    pub const FIRST_BLOCK: u32 = 16;
    /// `u32`: how many times [`TURNS_PER_FUEL`] turns a thread may make in loops that have no
    /// evident end. Zero sets no limit.
    pub const FUEL: u32 = 28;
    /// `u64`: the device address of the module's globals.
    pub const GLOBALS: u32 = 32;
    /// The arguments, each at its parameter's offset. A pointer is a device address.
    pub const ARGUMENTS: u32 = 48;
    /// The turns of a loop that one unit of [`FUEL`] pays for.
    pub const TURNS_PER_FUEL: u32 = 1024;
}

/// Indices of `u32` words in the [`Resource::Report`].
pub mod report {
    /// Zero, or one more than the index in [`Shader::faults`](super::Shader::faults) of the first
    /// fault. After a fault, what the kernel wrote is unspecified.
    pub const FAULT: u32 = 0;
    /// Three words: the `blockIdx` of that fault.
    pub const FAULT_BLOCK: u32 = 1;
    /// The words that records have taken, from [`RECORDS`] on.
    pub const USED: u32 = 4;
    /// Not zero if a record was dropped because the buffer was full.
    pub const OVERFLOWED: u32 = 5;
    /// Not zero once a thread has taken it upon itself to write the fault.
    pub const CLAIMED: u32 = 6;
    /// The first record. Each starts with its length in words, that word included, and its kind.
    /// A length of zero ends the list early. The words before this one start as zero.
    pub const RECORDS: u32 = 8;
    /// The kind of a `printf`. Three words of `blockIdx` follow, then the format's address and
    /// each argument in two words, as for [`IMPORT_PRINT`](crate::abi::IMPORT_PRINT). A host sorts
    /// these stably by block, and reads their strings from device memory after the launch.
    pub const PRINT: u32 = 1;
    /// The kind of a copy of a string in local or shared memory, which a later record points to.
    pub const STRING: u32 = 2;
    /// The allocation number that stands for the report itself, in the address of such a string.
    pub const NUMBER: u32 = u32::MAX;
}

/// The shaders of a module, stored as JSON in a custom section after the manifest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shaders {
    /// One for each of [`Manifest::kernels`](crate::Manifest::kernels).
    pub kernels: Vec<KernelShaders>,
    /// Pieces of WGSL, which shaders share.
    pub parts: Vec<String>,
    /// Source file names, which each [`Location`] in here indexes.
    pub files: Vec<String>,
}

impl Shaders {
    /// The custom section that holds them.
    pub const SECTION: &str = "cuda2wasm.wgsl";

    /// The text of one of these shaders, without its `enable` lines.
    pub fn source(&self, shader: &Shader) -> String {
        shader.parts.iter().map(|&part| self.parts[part as usize].as_str()).collect()
    }
}

/// The ways to run one kernel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelShaders {
    /// The fastest comes first. All give the same results.
    pub shaders: Vec<Shader>,
    /// Why there is no shader, or why each needs a feature.
    pub refusal: Option<Refusal>,
}

/// Something in a kernel that WebGPU cannot do. The kernel still runs as wasm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// What it is.
    pub reason: Reason,
    /// Where it is.
    pub location: Location,
}

/// What WebGPU cannot do. It displays as a sentence without its full stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Reason {
    #[error("WebGPU cannot run a recursive function")]
    Recursion,
    #[error("WebGPU cannot run a loop that waits for another thread or block")]
    Waiting,
    #[error("WebGPU has no fence between blocks")]
    Fence,
    #[error("WebGPU cannot synchronise a whole grid")]
    GridSync,
    #[error("WebGPU has no device heap for `malloc` and `new`")]
    Heap,
    #[error("this WebGPU device has no 64-bit atomics")]
    WideAtomics,
    #[error("this kernel is larger, or nests deeper, than a WGSL compiler accepts")]
    Size,
}

/// One way to run a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shader {
    /// Its text, as indices into [`Shaders::parts`].
    pub parts: Vec<u32>,
    /// The name of its function.
    pub entry_point: String,
    /// What it needs beyond core WebGPU.
    pub features: Vec<Feature>,
    /// Whether any block fits, as it runs on at most [`FOLDED_INVOCATIONS`] invocations. Otherwise
    /// the block's threads, and each of its dimensions, must be within the limits on a workgroup.
    pub folded: bool,
    /// The workgroup memory that it needs.
    pub workgroup_memory: Size,
    /// What it binds. The first is the [`Resource::Launch`].
    pub bindings: Vec<Binding>,
    /// What can go wrong in it.
    pub faults: Vec<Fault>,
}

/// Something that a device may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// Subgroups that are never narrower than 32, and a limit on a workgroup's width that admits
    /// all of the block's threads. Browsers want `enable subgroups;`. See [`SUBGROUPS_PROBE`].
    Subgroups,
    /// wgpu's `f64` and `u64`.
    F64,
    /// wgpu's `u64`, with every atomic operation on it.
    WideAtomics,
    /// wgpu's `u16`, in buffers too.
    Shorts,
}

/// WGSL does not promise that a subgroup is full, or has consecutive invocations. Run as one workgroup
/// on a storage buffer of four zero bytes, this leaves them other than zero if warps cannot use them.
pub const SUBGROUPS_PROBE: &str = "\
    @group(0) @binding(0) var<storage, read_write> cell: atomic<u32>;
    @compute @workgroup_size(128) fn main(
        @builtin(local_invocation_id) id: vec3<u32>,
        @builtin(subgroup_invocation_id) lane: u32,
    ) {
        let absent = ~subgroupBallot(true)[lane / 32u];
        let misplaced = subgroupShuffle(id.x, lane ^ 31u) ^ id.x ^ 31u;
        atomicOr(&cell, absent | misplaced | ((lane ^ id.x) & 31u));
    }";

/// An amount of memory for each workgroup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Bytes that do not depend on the launch.
    pub fixed: u32,
    /// Bytes for each thread.
    pub per_thread: u32,
    /// Whether the dynamic shared memory is here.
    pub dynamic_shared: bool,
}

impl Size {
    /// Bytes for a launch. Threads are rounded up to whole warps, and dynamic shared memory to a
    /// multiple of [`PADDING`] that is not zero.
    pub fn bytes(self, threads: u32, dynamic_shared: u32) -> u64 {
        let dynamic = u64::from(dynamic_shared.max(1)).next_multiple_of(PADDING.into());
        u64::from(self.fixed)
            + u64::from(self.per_thread)
                * u64::from(threads).next_multiple_of(abi::WARP_SIZE.into())
            + if self.dynamic_shared { dynamic } else { 0 }
    }
}

/// One buffer of a bind group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// Its number in the group.
    pub index: u32,
    /// What to bind.
    pub resource: Resource,
    /// Whether it is `read_write`.
    pub writable: bool,
}

/// What a host binds. All but the first are storage buffers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    /// A uniform buffer, laid out as [`launch`] says.
    Launch {
        /// The least size of the binding, in bytes. Bytes past the arguments may be anything.
        size: u32,
    },
    /// The whole allocation that a pointer among the arguments leads into. The shader does not fit
    /// if there is none, as for null, or if the allocation is bound twice and either binding is
    /// writable. WebGPU contains an access outside it, and one past [`STRAY_MARGIN`] is a fault.
    Argument {
        /// Where the pointer is, in bytes from the start of the arguments. It may be in a struct.
        offset: u32,
        /// Whether the shader fits only if the pointer is to the allocation's first byte.
        at_start: bool,
    },
    /// The allocation that holds the module's globals, under the same rule on binding twice.
    Globals,
    /// Copies of allocations, each once and at a multiple of [`PADDING`], after [`PADDING`] bytes
    /// that belong to the shader. The host copies them in before the launch and, if the binding is
    /// writable, back after it. An access through null, or past [`STRAY_MARGIN`], is a fault.
    Heap(HeapContents),
    /// Where the [`Resource::Heap`] has each allocation. For each number from 0 to the highest
    /// there, two `u32`: the offset of its copy and its padded size, or zeros.
    Directory,
    /// This much memory, with any contents, for each workgroup of a dispatch. It holds shared and
    /// local variables that are too large for WebGPU.
    Scratch(Size),
    /// Faults and `printf` records, laid out as [`report`] says.
    Report {
        /// Whether it needs room for records. CUDA's own buffer has 1 MiB.
        prints: bool,
    },
}

/// The allocations that a [`Resource::Heap`] must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeapContents {
    /// Those that the pointers at these offsets in the arguments lead into, if they lead into any.
    pub arguments: Vec<u32>,
    /// The module's globals.
    pub globals: bool,
    /// Every allocation of the device, as the kernel follows pointers that it finds in memory.
    pub everything: bool,
}

/// A way in which a shader can fail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The source that it came from.
    pub location: Location,
    /// What it means.
    pub cause: Cause,
}
