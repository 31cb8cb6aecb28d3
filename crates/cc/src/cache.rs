//! Programs kept between runs, each with the files that it was built from.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use cuda2wasm_compiler::Report;
use cuda2wasm_runtime::Cache;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempPath};

use crate::error::cannot;
use crate::{CommandLine, Result, build, toolchain};

/// What tells the host's compiler where to look for its files.
const VARIABLES: [&str; 6] =
    ["PATH", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"];

/// Each file, and the hash of its contents if it can be read.
type Sources = Vec<(PathBuf, Option<[u8; 32]>)>;

/// Gives a temporary copy of the program that `line` builds. It is built only if a source file or
/// header, a flag or a compiler has changed, or a header has appeared where one was looked for.
/// The system's headers are taken to stay.
pub fn build_cached(line: &CommandLine, cache: &Cache, warn: &dyn Fn(&Report)) -> Result<TempPath> {
    let program =
        NamedTempFile::with_prefix("cuda2wasm-").map_err(cannot("write in", &env::temp_dir()));
    let (program, key) = (program?.into_temp_path(), key(line));
    if let Some(bytes) = cache.get(key.as_bytes()).as_deref().and_then(if_current) {
        fs::write(&program, bytes).map_err(cannot("write", &program))?;
        return Ok(program);
    }
    let started = last_change(&program).map_err(cannot("read", &program))?;
    let built = build(&CommandLine { output: Some(program.to_path_buf()), ..line.clone() }, warn)?;
    let sources: Sources = built.sources.iter().map(|path| (path.clone(), hash(path))).collect();
    let was_edited = |path: &PathBuf| last_change(path).is_ok_and(|at| at > started);
    if let (Ok(list), false) = (serde_json::to_vec(&sources), built.sources.iter().any(was_edited))
    {
        let bytes = fs::read(&program).map_err(cannot("read", &program))?;
        cache.put(key.as_bytes(), &[list, vec![0], bytes].concat());
    }
    Ok(program)
}

fn key(line: &CommandLine) -> String {
    let compilers = [env::current_exe().ok(), toolchain::compiler(line).ok()].map(|path| {
        let path = path?.canonicalize().ok()?;
        fs::metadata(&path).ok().map(|it| (path, it.ino(), it.len(), it.modified().ok()))
    });
    format!("{:?}", (line, compilers, env::current_dir().ok(), VARIABLES.map(env::var_os)))
}

/// Unlike a file's time of modification, this also moves on when an old file takes its name.
fn last_change(path: &Path) -> io::Result<(i64, i64)> {
    fs::metadata(path).map(|it| (it.ctime(), it.ctime_nsec()))
}

fn hash(path: &Path) -> Option<[u8; 32]> {
    fs::read(path).ok().map(|bytes| Sha256::digest(bytes).into())
}

fn if_current(entry: &[u8]) -> Option<&[u8]> {
    let (list, rest) = entry.split_at(entry.iter().position(|&byte| byte == 0)?);
    let sources: Sources = serde_json::from_slice(list).ok()?;
    sources.iter().all(|(path, kept)| hash(path) == *kept).then_some(&rest[1..])
}
