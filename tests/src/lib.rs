//! What the tests across crates share.

pub mod kernel_file;
