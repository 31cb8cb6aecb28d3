//! What the tests across crates share.

pub mod checks;
mod helper;
pub mod judges;
pub mod kernel_file;
