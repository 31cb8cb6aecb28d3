//! Machine code kept on disk between runs.
//!
//! An entry is named after the hash of its key. It holds a checksum of that name and of the code,
//! then the code. It appears by a rename, so processes need no lock. Nothing that goes wrong here
//! matters: the code is compiled instead.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

const MAX_BYTES: u64 = 256 << 20;
/// Keeps the scan for old entries short.
const MAX_ENTRIES: usize = 512;
/// Ends the name of every file of ours, finished or not. No other file is ever removed.
const SUFFIX: &str = ".cuda2wasm-code";

/// A folder of compiled code, from [`Builder::open_cache`](crate::Builder::open_cache).
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
    /// Starts every key, so that no caller can replace the code that the engine loads.
    owner: u8,
}

impl Cache {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, owner: 0 }
    }

    pub(crate) fn for_callers(folder: Option<PathBuf>) -> Self {
        Self { folder, owner: 1 }
    }

    fn entry(&self, key: &[u8]) -> Option<Entry<'_>> {
        let hash = Sha256::new().chain_update([self.owner]).chain_update(key).finalize();
        Some(Entry { folder: self.folder.as_ref()?, name: format!("{hash:x}{SUFFIX}") })
    }

    /// The bytes that were last put under `key`, if they are still whole.
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.entry(key)?.load()
    }

    /// Keeps some bytes if it can, at the cost of those that were used longest ago.
    pub fn put(&self, key: &[u8], code: &[u8]) {
        let size = (Sha256::output_size() + code.len()) as u64;
        let Some(entry) = self.entry(key).filter(|_| size <= largest_entry()) else { return };
        let _ = entry.store(code).and_then(|()| evict(entry.folder, MAX_ENTRIES, MAX_BYTES));
    }
}

struct Entry<'a> {
    folder: &'a Path,
    name: String,
}

impl Entry<'_> {
    fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.name).chain_update(code).finalize().into()
    }

    fn load(&self) -> Option<Vec<u8>> {
        let contents = fs::read(self.path()).ok()?;
        let (checksum, code) = contents.split_first_chunk()?;
        if *checksum != self.checksum(code) {
            return None;
        }
        let _ = File::open(self.path()).and_then(|file| file.set_modified(SystemTime::now()));
        Some(code.into())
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

/// A larger entry would evict every other, or pass `ulimit -f`, which ends a process.
fn largest_entry() -> u64 {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: it only fills in `limit`.
        if unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) } == 0 {
            return limit.rlim_cur.min(MAX_BYTES);
        }
    }
    MAX_BYTES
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

    #[test]
    fn a_damaged_or_misplaced_entry_is_not_found() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(Some(folder.path().into()));
        cache.put(b"key", b"some code");
        assert_eq!(cache.get(b"key").unwrap(), b"some code");

        let [path, other] = [b"key", b"yek"].map(|key| cache.entry(key).unwrap().path());
        fs::copy(&path, other).unwrap();
        assert_eq!(cache.get(b"yek"), None);

        let good = fs::read(&path).unwrap();
        let mut flipped = good.clone();
        flipped[good.len() - 2] ^= 1;
        for damaged in [&flipped[..], &good[..good.len() - 1], &[]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(cache.get(b"key"), None);
            cache.put(b"key", b"some code");
            assert!(cache.get(b"key").is_some());
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_is_harmless() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::new(Some(file.path().join("cache")));
        cache.put(b"key", b"some code");
        assert_eq!(cache.get(b"key"), None);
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
