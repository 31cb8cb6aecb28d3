//! Builds whole CUDA programs, as nvcc does.
//!
//! A `.cu` file goes through these steps:
//!
//! 1. The host's compiler preprocesses it, and `rewrite` leaves plain C++ on the same lines.
//! 2. That is compiled to assembly. The launch stubs in it are the kernels that are needed.
//! 3. `device` compiles those from the original text.
//! 4. `assembly` appends the module, and a table from the host's addresses to names in it.
//!
//! `link` then makes a shared object which, when it is executed, has `cuda2wasm` load it.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod assembly;
mod build;
mod cache;
mod command_line;
mod dependencies;
mod device;
mod error;
mod headers;
mod link;
mod names;
mod rewrite;
mod toolchain;

pub use build::{Built, build};
pub use cache::build_cached;
pub use command_line::{CommandLine, Goal, HELP};
pub use error::{Error, Result};
