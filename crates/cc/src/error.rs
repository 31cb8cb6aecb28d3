//! Why a build fails.

use std::io;
use std::path::{Path, PathBuf};

use cuda2wasm_compiler::Report;

/// A value, or an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a build fails.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// nvcc has no such flag.
    #[error("unknown flag `{0}`: `cuda2wasm cc --help` lists the flags")]
    UnknownFlag(String),
    /// The command line asks for something that cannot be done.
    #[error("{0}")]
    Request(String),
    /// A file could not be read or written.
    #[error("cannot {action} {}", path.display())]
    File {
        /// What was tried.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// There is no C++ compiler on the path.
    #[error(
        "building a program needs a C++ compiler for its host code, and there is none on PATH: \
         install g++, or name one with -ccbin"
    )]
    NoCompiler,
    /// A tool failed, and has said why on stderr.
    #[error("{} failed to {action}", tool.display())]
    Tool {
        /// The compiler or archiver.
        tool: PathBuf,
        /// What it was asked to do.
        action: String,
    },
    /// The device code does not compile.
    #[error(transparent)]
    Device(#[from] Report),
    /// The host code launches a kernel that our compiler cannot be told of.
    #[error("{file}: cannot compile the kernel `{kernel}`: {reason}")]
    Instance {
        /// The source file.
        file: String,
        /// The kernel, as the host's compiler names it.
        kernel: String,
        /// What is in the way, and the way out.
        reason: &'static str,
    },
    /// The host's kernels and the device's do not pair off.
    #[error("{0}: cannot tell which of several kernels of one name the host means: rename one")]
    Ambiguous(String),
    /// No input defines `main`.
    #[error("the program has no `main` function")]
    NoMain,
}

/// Gives an I/O error its file.
pub(crate) fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
