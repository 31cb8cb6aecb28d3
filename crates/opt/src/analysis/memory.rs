//! Which accesses may touch the same bytes.
//!
//! Another thread's write can be relied on only after this thread synchronises. Between such
//! points, memory changes only through this thread's own instructions.

use cuda2wasm_ir::{Function, Inst, Op, Space, Value};

use super::origins::Origin;
use super::{Exprs, Origins, access_size, is_volatile};
use crate::passes::Context;

/// A range of bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    pub origin: Origin,
    pub base: Value,
    pub offset: i64,
    pub size: u32,
}

impl Location {
    /// Whether they may share a writable byte, while each base keeps its value.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let starts_before_end =
            |a: &Self, b: &Self| a.offset.saturating_sub(b.offset) < b.size.into();
        self.origin.may_alias(other.origin)
            && (self.base != other.base
                || starts_before_end(self, other) && starts_before_end(other, self))
    }
}

/// A way in which an instruction changes what later loads give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Write(Location),
    /// Other threads' writes become visible, and this thread's must be.
    Synchronize,
    Anything,
}

impl Effect {
    pub fn may_change(&self, location: &Location) -> bool {
        match self {
            Self::Write(written) => written.may_overlap(location),
            Self::Synchronize => !matches!(location.origin.space, Space::Local | Space::Constant),
            Self::Anything => location.origin.space != Space::Constant,
        }
    }
}

/// What the instructions of one function do to memory.
pub struct Memory {
    pub exprs: Exprs,
    origins: Origins,
}

impl Memory {
    pub fn new(function: &Function, context: &Context) -> Self {
        Self { exprs: Exprs::new(function), origins: Origins::new(function, context) }
    }

    pub fn location(&self, pointer: Value, size: u32) -> Location {
        let (base, offset) = self.exprs.base_and_offset(pointer);
        Location { origin: self.origins.get(pointer), base, offset, size }
    }

    /// The effect of an instruction, apart from those nested in it.
    pub fn effect(&self, inst: &Inst) -> Option<Effect> {
        let may_be_local =
            || matches!(self.origins.get(inst.args[0]).space, Space::Local | Space::Generic);
        match inst.op {
            op if op.is_pure() => None,
            op if is_volatile(op) || matches!(op, Op::Atomic(..)) => {
                Some(if may_be_local() { Effect::Anything } else { Effect::Synchronize })
            }
            Op::Load(_) | Op::If | Op::Loop | Op::BreakIf | Op::Trap(_) => None,
            op if let Some(size) = access_size(op) => {
                Some(Effect::Write(self.location(inst.args[0], size)))
            }
            Op::Call(_) | Op::CallIndirect | Op::Print => Some(Effect::Anything),
            _ => Some(Effect::Synchronize),
        }
    }
}
