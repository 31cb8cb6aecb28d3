//! What the tests across crates share.

pub mod checks;
pub mod judges;
pub mod kernel_file;
