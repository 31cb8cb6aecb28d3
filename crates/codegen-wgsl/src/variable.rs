//! The arrays that a shader declares.
//!
//! Once pointers are gone, an access names its variable by a last argument, an
//! [`Op::GlobalAddr`] whose number is that of the variable. Its first argument says where: a byte
//! offset until `words` has run, and then an index.

use cranelift_entity::PrimaryMap;
use cuda2wasm_format::wgsl::{HeapContents, Size};
use cuda2wasm_ir::{Builder, GlobalId, Inst, MemType, Op, Type, Value};
use cuda2wasm_opt::{Expr, Exprs};

pub type Variables = PrimaryMap<GlobalId, Variable>;

#[derive(Clone, Debug)]
pub struct Variable {
    /// What the source calls it.
    pub name: String,
    pub home: Home,
    pub element: Element,
    pub written: bool,
}

impl Variable {
    /// A variable whose use is not known yet.
    pub fn new(name: impl Into<String>, home: Home) -> Self {
        Self { name: name.into(), home, element: Element::Plain(MemType::I32), written: false }
    }
}

/// Where a variable's bytes are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// The uniform buffer, with this many bytes.
    Launch(u32),
    /// The allocation that the pointer at this offset in the arguments leads into.
    Argument(u32),
    Globals,
    /// The first argument of an access is a device address, and not an offset.
    Heap(HeapContents),
    Scratch(Size),
    /// This many bytes of workgroup memory.
    Workgroup(u32),
    DynamicShared,
    /// This many bytes of each invocation's own.
    Function(u32),
}

impl Home {
    pub fn is_storage(&self) -> bool {
        matches!(self, Self::Argument(_) | Self::Globals | Self::Heap(_) | Self::Scratch(_))
    }
}

/// What an array consists of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// `U16`, `I32`, `F32` or `I64`.
    Plain(MemType),
    /// Four of `I32` or `F32`. An access has the component as its last argument but one.
    Quad(MemType),
    Atomic {
        signed: bool,
    },
    WideAtomic,
    /// Not an array but a struct. An access has its own type, and a constant offset in bytes.
    Fields,
}

impl Element {
    /// What one access moves.
    pub fn unit(self) -> MemType {
        match self {
            Self::Plain(unit) | Self::Quad(unit) => unit,
            Self::Atomic { .. } | Self::Fields => MemType::I32,
            Self::WideAtomic => MemType::I64,
        }
    }

    pub fn size(self) -> u32 {
        if let Self::Quad(_) = self { 16 } else { self.unit().size() }
    }
}

/// The value by which accesses name a variable.
pub fn refer(b: &mut Builder, variable: GlobalId) -> Value {
    b.value(Op::GlobalAddr(variable), &[], Type::Ptr)
}

pub fn is_access(op: Op) -> bool {
    matches!(op, Op::Load(_) | Op::Store(_) | Op::Atomic(..))
}

/// The variable that an instruction reads or writes.
pub fn accessed(inst: &Inst, exprs: &Exprs) -> Option<GlobalId> {
    match exprs[*inst.args.last().filter(|_| is_access(inst.op))?] {
        Expr::GlobalAddr(variable) => Some(variable),
        _ => None,
    }
}
