//! The reference: executes IR one thread at a time.
//!
//! It runs any valid module, optimised or not, and so judges every pass and back end. Blocks run
//! in ascending order, and their threads take turns as [`cuda2wasm_ir::schedule`] describes.
//! Pointers are whole device addresses, so that a wild access is always caught. A [`Monitor`] can
//! watch all that the threads do.

mod arithmetic;
mod block;
mod code;
mod flatten;
mod grid;
mod launch;
mod memory;
mod monitor;
mod program;
mod thread;
mod variables;
mod world;

pub use code::{Code, Pc};
pub use launch::{Fault, Host, Launch, Print, ReadMemory};
pub use memory::{View, Window};
pub use monitor::{Monitor, WarpOp, Word, lanes_in};
pub use program::Program;
