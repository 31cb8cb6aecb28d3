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
            let text: String = fs::read_to_string(path)?.lines().map(compacted).collect();
            writeln!(rows, "({name:?}, {text:?}),").map_err(io::Error::other)?;
        }
    }
    Ok(())
}

/// A line without its indentation and `//` comment, which a page would have to download. It stays a
/// line, so that a diagnostic has the right number.
fn compacted(line: &str) -> String {
    let is_outside_strings = |&at: &usize| line[..at].matches('"').count().is_multiple_of(2);
    let comment = line.match_indices("//").map(|(at, _)| at).find(is_outside_strings);
    let code = line[..comment.unwrap_or(line.len())].trim();
    match code.strip_suffix('\\') {
        Some(continued) => format!("{} \\\n", continued.trim_end()),
        None => format!("{code}\n"),
    }
}
