//! What a program holds about the device code of one source file.

use std::collections::BTreeMap;
use std::io;

use cuda2wasm_compiler::{Files, Options, Source, SourceOptions};
use serde::{Deserialize, Serialize};

/// Device code, with all that it takes to compile it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unit {
    /// The source file's path.
    pub name: String,
    /// The text of that file and its headers, by path. A compiled unit leaves them out.
    pub files: BTreeMap<String, String>,
    /// The kernels that the host can launch, in the order in which the module has them.
    pub kernels: Vec<String>,
    /// `-I`.
    pub include_dirs: Vec<String>,
    /// `-D`.
    pub defines: Vec<String>,
    /// `-arch`.
    pub arch: u32,
    /// `-std`.
    pub std: u32,
    /// `--use_fast_math`.
    pub fast_math: bool,
    /// `--fmad`.
    pub fmad: bool,
}

impl Unit {
    /// The source, from [`files`](Self::files).
    pub fn source(&self) -> Source<'_> {
        let text = self.files.get(&self.name).map_or("", String::as_str);
        Source::new(&self.name, text).with_files(self)
    }

    /// How to compile it.
    pub fn options(&self) -> Options {
        let source = SourceOptions {
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            arch: self.arch,
            std: self.std,
            fast_math: self.fast_math,
            whole_program: true,
            ..SourceOptions::default()
        };
        let kernels = self.kernels.clone();
        Options { source, kernels, fmad: self.fmad, shaders: false, ..Options::default() }
    }
}

impl Files for Unit {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.get(path).map(|text| text.clone().into()).ok_or(io::ErrorKind::NotFound.into())
    }
}
