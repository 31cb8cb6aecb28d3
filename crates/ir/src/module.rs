//! A translation unit: the kernels, and all that they reach.

use cranelift_entity::{PrimaryMap, entity_impl};
use cuda2wasm_format::{DataType, Param};

use crate::{Function, Span};

/// A function of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "fn");

/// A global of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// The text of an assertion.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MessageId(u32);
entity_impl!(MessageId, "message");

/// The kernels of one source file, and all that they reach.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    /// The entry points.
    pub kernels: Vec<Kernel>,
    /// Kernel bodies and device functions.
    pub functions: PrimaryMap<FuncId, Function>,
    /// Variables outside any thread.
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The text of assertions.
    pub messages: PrimaryMap<MessageId, String>,
}

/// An entry point.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// Its qualified C++ name, with template arguments.
    pub name: String,
    /// Its body, which nothing calls. It has a parameter for each of `params`: the value of a
    /// scalar (extended to `I32` if narrower, `bool` included) or pointer, and a pointer to the
    /// read-only bytes of anything else.
    pub function: FuncId,
    /// Its parameters as a host sees them.
    pub params: Vec<Param>,
    /// For each parameter, whether it is `__restrict__`.
    pub restrict: Vec<bool>,
    /// The first argument of `__launch_bounds__`.
    pub max_threads: Option<u32>,
}

/// Where a global lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// A `__device__` variable or a function's `static` one.
    Device,
    /// A `__constant__` variable, which the host may set between launches.
    Constant,
    /// Bytes that never change: a string literal, or a constant whose address is used.
    Literal,
    /// A `__shared__` variable. It starts undefined in each block.
    Shared,
    /// An `extern __shared__` array. All of them start at the same address.
    DynamicShared,
}

/// A variable outside any thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    /// Its qualified C++ name.
    pub name: String,
    /// Where it lives.
    pub kind: GlobalKind,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// For an array, the bytes from one element to the next in each dimension, outermost first.
    pub strides: Vec<u32>,
    /// Its first bytes. The rest start as zero.
    pub init: Vec<u8>,
    /// The pointers among its initial bytes.
    pub relocations: Vec<Relocation>,
    /// Its type, if a host may read and write it by name.
    pub host_type: Option<DataType>,
    /// Its name in the source.
    pub span: Span,
}

impl Global {
    /// Whether it is the device library's variable in which a host says where the heap is.
    pub fn is_heap(&self) -> bool {
        self.name == "__lib::heap_extent"
    }
}

/// An 8-byte pointer in a global's initial value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocation {
    /// Bytes from the start of the global.
    pub offset: u32,
    /// What it points into.
    pub target: Symbol,
    /// Bytes from the start of the target.
    pub addend: i64,
}

/// Something with an address that is fixed when a module is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A global that is not shared.
    Global(GlobalId),
    /// A function.
    Function(FuncId),
}
