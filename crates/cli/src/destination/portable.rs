//! In place of `linux.rs` on other systems.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub(super) fn unnamed_in(_: &Path) -> Option<File> {
    None
}

pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn is_stdout(_: &Metadata) -> bool {
    false
}

pub(super) fn survive_size_limit() {}
