//! What JavaScript gives the compiler: options, and a way to read headers.

use std::io;

use cuda2wasm_compiler::{Files, Options, Source, SourceOptions};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The caller's side of one compilation.
    pub type Host;

    /// A header's bytes, if there is such a file. It throws a string if the file cannot be read.
    #[wasm_bindgen(method, catch, js_name = read)]
    fn read_header(this: &Host, path: &str) -> Result<Option<Vec<u8>>, JsValue>;

    /// Takes the output, which it must copy.
    #[wasm_bindgen(method)]
    pub fn write(this: &Host, output: &[u8]);
}

impl Files for Host {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let unreadable = |why: JsValue| io::Error::other(why.as_string().unwrap_or_default());
        self.read_header(path).map_err(unreadable)?.ok_or(io::ErrorKind::NotFound.into())
    }
}

/// `CompileOptions`, without the headers.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    name: String,
    include_dirs: Vec<String>,
    defines: Vec<String>,
    arch: Option<u32>,
    std: Option<u32>,
    fast_math: bool,
    skip_headers: Vec<String>,
    kernels: Vec<String>,
    fmad: Option<bool>,
    shaders: Option<bool>,
    /// Whether remarks are wanted.
    pub explain: bool,
    /// Whether WGSL is to have each kernel's general form.
    pub general: bool,
}

impl Request {
    /// The file, with the host's headers.
    pub fn source<'a>(&'a self, text: &'a [u8], host: &'a Host) -> Source<'a> {
        Source::new(&self.name, text).with_files(host)
    }

    /// How to compile it.
    pub fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            source: SourceOptions {
                include_dirs: self.include_dirs.clone(),
                defines: self.defines.clone(),
                arch: self.arch.unwrap_or(defaults.source.arch),
                std: self.std.unwrap_or(defaults.source.std),
                fast_math: self.fast_math,
                skipped_headers: self.skip_headers.clone(),
                ..defaults.source
            },
            kernels: self.kernels.clone(),
            fmad: self.fmad.unwrap_or(defaults.fmad),
            shaders: self.shaders.unwrap_or(defaults.shaders),
            ..defaults
        }
    }
}
