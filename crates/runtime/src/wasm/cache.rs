//! Machine code kept on disk between runs.
//!
//! An entry is named after the hash of its module and engine. It holds a checksum of that name and
//! of the code, then the code. It appears by a rename, so processes need no lock. Nothing that goes
//! wrong here matters: the module is compiled instead.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use wasmtime::{Engine, Module};

const MAX_BYTES: u64 = 256 << 20;
/// Keeps the scan for old entries short.
const MAX_ENTRIES: usize = 512;
/// Ends the name of every file of ours, finished or not. No other file is ever removed.
const SUFFIX: &str = ".cuda2wasm-code";

pub(super) struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder }
    }

    /// Loads the code for `wasm`, or compiles and keeps it.
    pub fn compile(&self, engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Module> {
        let Some(folder) = &self.folder else { return Module::from_binary(engine, wasm) };
        let entry = Entry::new(folder, engine, wasm);
        if let Some(module) = entry.load(engine) {
            return Ok(module);
        }
        let module = Module::from_binary(engine, wasm)?;
        let _ =
            entry.store(&module.serialize()?).and_then(|()| evict(folder, MAX_ENTRIES, MAX_BYTES));
        Ok(module)
    }
}

struct Entry<'a> {
    folder: &'a Path,
    name: String,
}

impl<'a> Entry<'a> {
    fn new(folder: &'a Path, engine: &Engine, wasm: &[u8]) -> Self {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let key = Sha256::new().chain_update(settings.finish().to_le_bytes()).chain_update(wasm);
        Self { folder, name: format!("{:x}{SUFFIX}", key.finalize()) }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.name).chain_update(code).finalize().into()
    }

    fn load(&self, engine: &Engine) -> Option<Module> {
        let contents = fs::read(self.path()).ok()?;
        let (checksum, code) = contents.split_first_chunk()?;
        if *checksum != self.checksum(code) {
            return None;
        }
        let _ = File::open(self.path()).and_then(|file| file.set_modified(SystemTime::now()));
        // SAFETY: by the checksum, these are the bytes that `serialize` gave for this module and
        // engine. The folder is the user's own, and as trusted as the user's programs.
        unsafe { Module::deserialize(engine, code) }.ok()
    }

    fn store(&self, code: &[u8]) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(self.folder)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(self.folder)?;
        file.write_all(&self.checksum(code))?;
        file.write_all(code)?;
        file.persist(self.path())?;
        Ok(())
    }
}

/// Removes the entries that were used longest ago, until the rest are within both limits.
fn evict(folder: &Path, max_entries: usize, max_bytes: u64) -> io::Result<()> {
    let mut entries: Vec<_> = (fs::read_dir(folder)?.flatten())
        .filter(|file| file.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()))
        .filter_map(|file| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        })
        .collect();
    entries.sort_unstable();
    let mut total = 0;
    for (newer, (_, size, path)) in entries.iter().rev().enumerate() {
        total += size;
        if newer >= max_entries || total > max_bytes {
            // Another process may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const EMPTY: &[u8] = b"\0asm\x01\0\0\0";

    #[test]
    fn a_damaged_or_misplaced_entry_is_replaced() {
        let (folder, engine) = (tempfile::tempdir().unwrap(), Engine::default());
        let cache = Cache::new(Some(folder.path().into()));
        let entry = Entry::new(folder.path(), &engine, EMPTY);
        cache.compile(&engine, EMPTY).unwrap();
        assert!(entry.load(&engine).is_some());

        let other = Entry::new(folder.path(), &engine, b"another module");
        fs::copy(entry.path(), other.path()).unwrap();
        assert!(other.load(&engine).is_none());

        let good = fs::read(entry.path()).unwrap();
        let mut flipped = good.clone();
        flipped[good.len() / 2] ^= 1;
        for damaged in [&flipped[..], &good[..good.len() - 1], &[]] {
            fs::write(entry.path(), damaged).unwrap();
            assert!(entry.load(&engine).is_none());
            cache.compile(&engine, EMPTY).unwrap();
            assert!(entry.load(&engine).is_some());
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_harmless() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::new(Some(file.path().join("cache")));
        assert!(cache.compile(&Engine::default(), EMPTY).is_ok());
    }

    #[test]
    fn eviction_takes_the_oldest_entries_and_no_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let paths =
            ["notes.txt".into(), format!("a{SUFFIX}"), format!("b{SUFFIX}"), format!("c{SUFFIX}")]
                .map(|name: String| folder.path().join(name));
        for (age, path) in (1..).zip(&paths) {
            let file = File::create(path).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        let left = || paths.each_ref().map(|path| path.exists());
        evict(folder.path(), 2, 100).unwrap();
        assert_eq!(left(), [true, false, true, true]);
        evict(folder.path(), 2, 15).unwrap();
        assert_eq!(left(), [true, false, false, true]);
    }
}
