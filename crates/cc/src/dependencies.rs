//! The files that an object is made from, and the rule that tells make of them.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::cannot;

/// What `-M` and its relatives ask for. Like `-MM`, each leaves out the system's headers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    /// `-MD`: whether compiling also writes it.
    pub with_object: bool,
    /// `-MF`.
    pub file: Option<PathBuf>,
    /// `-MT`.
    pub target: Option<String>,
    /// `-MP`: whether each header gets an empty rule.
    pub phony: bool,
}

impl Rule {
    /// Writes it to `-MF`'s file, or else to `usual`, or else to standard output.
    pub fn write(&self, object: &Path, sources: &[PathBuf], usual: Option<&Path>) -> Result<()> {
        let mut text = self.target.clone().unwrap_or_else(|| quoted(object)) + ":";
        text.extend(sources.iter().map(|source| format!(" {}", quoted(source))));
        text += "\n";
        let headers = sources.iter().skip(1).filter(|_| self.phony);
        text.extend(headers.map(|header| format!("{}:\n", quoted(header))));
        emit(self.file.as_deref().or(usual), text.as_bytes())
    }
}

/// Writes to a file, or else to standard output.
pub(crate) fn emit(file: Option<&Path>, text: &[u8]) -> Result<()> {
    match file {
        Some(path) => fs::write(path, text).map_err(cannot("write", path)),
        None => io::stdout().write_all(text).map_err(cannot("write", Path::new("standard output"))),
    }
}

fn quoted(path: &Path) -> String {
    path.to_string_lossy().replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}

/// The files that line markers enter, except the system's, and as often as they do.
pub(crate) fn included(preprocessed: &[u8]) -> impl Iterator<Item = PathBuf> {
    let lines = preprocessed.split(|&byte| byte == b'\n');
    let names = lines.filter_map(|line| line.strip_prefix(b"# 1 \"")?.strip_suffix(b"\" 1"));
    names.filter(|name| !name.starts_with(b"<")).map(|name| {
        let (mut bytes, mut path) = (name.iter().copied(), Vec::new());
        while let Some(byte) = bytes.next() {
            path.extend(if byte == b'\\' { bytes.next() } else { Some(byte) });
        }
        OsStr::from_bytes(&path).into()
    })
}
