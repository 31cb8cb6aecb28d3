//! Typed structured SSA for CUDA kernels, with source spans and diagnostics.
//!
//! A [`Function`] is a tree of [`Block`]s. Control flow has three forms only: [`Op::If`],
//! [`Op::Loop`], and [`Op::BreakIf`] directly in a loop's body. Every block therefore runs to its
//! end or leaves its own loop, and a value is visible from its definition to the end of its
//! block. Values are scalars; aggregates live in memory.

mod builder;
mod diagnostic;
pub mod dispatch;
pub mod eval;
mod function;
pub mod layout;
mod module;
mod op;
mod order;
pub mod schedule;
mod source;
pub mod text;
mod types;
mod verify;

pub use builder::Builder;
pub use diagnostic::{Diagnostic, Note, Severity};
pub use function::{Block, Function, Inlining, Inst, Slot, SlotData, Value, Values};
pub use module::{
    FuncId, Global, GlobalId, GlobalKind, Kernel, MessageId, Module, Relocation, Symbol,
};
pub use op::{
    Access, AtomicOp, Axis, BarrierKind, BinaryOp, CompareOp, Conversion, Op, ShuffleMode, Special,
    UnaryOp,
};
pub use order::Order;
pub use source::{Expansion, ExpansionId, Locator, Position, SourceFile, SourceMap, Span};
pub use types::{Const, MemType, Space, Type};
pub use verify::{Rule, VerifyError, verify, verify_function};
