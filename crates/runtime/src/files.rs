//! Headers from the file system.

use std::fs::{self, File};
use std::io::{self, Read};

use cuda2wasm_compiler::{Files, MAX_SOURCE_BYTES};

/// Lets source include headers from disk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    /// Only a regular file is a header: a folder may share a header's name, and a device or a pipe
    /// may never end.
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => {
                // One byte past the limit is enough to be refused.
                let size = MAX_SOURCE_BYTES as u64 + 1;
                let mut bytes = Vec::with_capacity(metadata.len().min(size) as usize);
                File::open(path)?.take(size).read_to_end(&mut bytes).map(|_| bytes)
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(error),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}
