//! The reference: executes IR one thread at a time.
//!
//! `Program::new(&Module) -> Result<Program, Diagnostic>` flattens a module, and keeps no
//! reference to it. `Program::globals(&self) -> &ir::layout::GlobalsBlock` says what to put in
//! memory, and `Program::run(&self, &Launch, Host) -> Result<(), Fault>` runs a kernel.

mod launch;

pub use launch::{Fault, Host, Launch, Print, ReadMemory};
