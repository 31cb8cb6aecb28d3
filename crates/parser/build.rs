//! Lists the files under `include`, so that the preprocessor can embed them all.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include");
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let mut rows = String::new();
    list(&variable("CARGO_MANIFEST_DIR").join("include"), "", &mut rows)?;
    fs::write(variable("OUT_DIR").join("bundled.rs"), format!("&[\n{rows}]\n"))
}

/// Appends a `(name, text)` row for each file in `folder`, whose own name is `prefix`.
fn list(folder: &Path, prefix: &str, rows: &mut String) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (name, path) = (format!("{prefix}{}", entry.file_name().display()), entry.path());
        if path.is_dir() {
            list(&path, &format!("{name}/"), rows)?;
        } else {
            writeln!(rows, "({name:?}, include_str!({path:?})),").map_err(io::Error::other)?;
        }
    }
    Ok(())
}
