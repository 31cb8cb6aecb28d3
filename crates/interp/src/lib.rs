//! The reference: executes IR one thread at a time.
//!
//! It runs any valid module, optimised or not, and so judges every pass and back end. Blocks run
//! in ascending order, and their threads take turns as [`cuda2wasm_ir::schedule`] describes.
//! Pointers are whole device addresses, so that a wild access is always caught.

mod block;
mod code;
mod flatten;
mod launch;
mod memory;
mod program;
mod thread;

pub use launch::{Fault, Host, Launch, Print, ReadMemory};
pub use program::Program;
