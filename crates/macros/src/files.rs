//! Finding the source, and noting every file that the compiler reads.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, io};

use cuda2wasm_compiler::Files;

/// The folders that a path may be relative to, spelled as rustc spells them: from the current
/// folder where possible, which keeps a builder's own folders out of the module.
pub fn search_path(caller: Option<PathBuf>, package: Option<PathBuf>) -> Vec<PathBuf> {
    let beside = caller.as_deref().and_then(Path::parent).map(Path::to_path_buf);
    let current = env::current_dir().unwrap_or_default();
    let shorten = |folder: PathBuf| folder.strip_prefix(&current).unwrap_or(&folder).to_path_buf();
    let mut folders: Vec<_> = beside.into_iter().chain(package).map(shorten).collect();
    folders.dedup();
    folders
}

/// The disk, and the paths that were read from it, in order.
#[derive(Default)]
pub struct Recorder(Mutex<Vec<String>>);

impl Recorder {
    pub fn into_paths(self) -> Vec<String> {
        self.0.into_inner().expect(UNPOISONED)
    }
}

impl Files for Recorder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        // As for the runtime's `Disk`, which would bring an engine into the build.
        let bytes = match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => fs::read(path)?,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        self.0.lock().expect(UNPOISONED).push(path.into());
        Ok(bytes)
    }
}

const UNPOISONED: &str = "nothing panics under this lock";
