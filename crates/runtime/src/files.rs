//! Headers from the file system.

use std::{fs, io};

use cuda2wasm_compiler::Files;

/// Lets source include headers from disk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    /// Only a regular file is a header: a folder may share a header's name, and a device or a pipe
    /// may never end.
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => fs::read(path),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(error),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}
