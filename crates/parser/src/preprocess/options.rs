//! What the command line, and the world outside, give the preprocessor.

use std::io;

/// Reads included files, so that the compiler itself does no I/O.
pub trait Files {
    /// The bytes at `path`. [`io::ErrorKind::NotFound`] makes the search go on.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

/// No files at all: only bundled headers can be included.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// The settings that change what a source file means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// `-I`: folders to search for headers, in order.
    pub include_dirs: Vec<String>,
    /// `-D`: each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// `-arch`: the compute capability, such as 80 for `sm_80`.
    pub arch: u32,
    /// `-std`: the C++ standard's year, such as 17.
    pub std: u32,
    /// `--use_fast_math`, which defines `__USE_FAST_MATH__`.
    pub fast_math: bool,
    /// `--skip-header`: headers to treat as empty, as an `#include` spells them.
    pub skipped_headers: Vec<String>,
    /// Whether a host compiler builds the rest of the file. A header that cannot be found is then
    /// one of its own and is skipped, every device variable is kept, and the module has exactly
    /// the requested kernels, in order.
    pub whole_program: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            include_dirs: Vec::new(),
            defines: Vec::new(),
            arch: 80,
            std: 17,
            fast_math: false,
            skipped_headers: Vec::new(),
            whole_program: false,
        }
    }
}

impl Options {
    /// Reads the value of `-arch`. The error says what was expected.
    pub fn parse_arch(text: &str) -> Result<u32, &'static str> {
        if matches!(text, "native" | "all" | "all-major") {
            return Ok(Self::default().arch);
        }
        (text.strip_prefix("sm_").or_else(|| text.strip_prefix("compute_")))
            .and_then(|number| number.trim_end_matches(['a', 'f']).parse().ok())
            .filter(|number| (10..1000).contains(number))
            .ok_or("expected a name such as sm_80 or compute_90")
    }

    /// Reads the value of `-std`. The error says what was expected.
    pub fn parse_std(text: &str) -> Result<u32, &'static str> {
        (text.strip_prefix("c++").and_then(|year| year.parse().ok()))
            .filter(|year| [3, 11, 14, 17, 20].contains(year))
            .ok_or("expected c++03, c++11, c++14, c++17 or c++20")
    }
}
