//! What the tests across crates share.

pub mod judges;
pub mod kernel_file;
