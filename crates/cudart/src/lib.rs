//! The CUDA runtime's C interface, for whole programs.
//!
//! A program's host code is a shared object, which [`Program::load`] brings into this process. Each
//! CUDA call in it jumps through a table to a Rust function here. That function's signature also
//! gives its C declaration, so a new call is a function and its name in a `calls!` list.
//!
//! Work on any stream is done before the call that queues it returns.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, reason = "CUDA's names")]

mod blas;
mod c;
mod callers;
mod checking;
mod context;
mod error;
mod gpu;
mod kernels;
mod memory;
mod nvtx;
mod printing;
mod program;
mod random;
mod registry;
mod runtime;
mod symbols;
mod unit;

use std::sync::{Mutex, MutexGuard, PoisonError};

use c::Library;
pub use checking::{Event, Observer};
pub use gpu::Settings;
pub use program::{LoadError, PROTOCOL, Program, TABLES};
pub use symbols::SymbolKind;
pub use unit::Unit;

const LIBRARIES: &[Library] = &[runtime::LIBRARY, blas::LIBRARY, random::LIBRARY, nvtx::LIBRARY];

/// The name and text of each header that host code needs, besides the device library's.
pub fn headers() -> impl Iterator<Item = (String, String)> {
    LIBRARIES.iter().flat_map(Library::headers)
}

/// The name of every function that those headers leave for the linker to find.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    LIBRARIES.iter().flat_map(Library::calls).map(|call| call.name)
}

/// A panic cannot leave a C function, so nothing ever meets a poisoned lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
