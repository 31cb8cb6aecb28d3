//! The device side of a file as text of its own, for NVRTC, which takes neither host code nor
//! standard headers.
//!
//! The text is made from tokens, so it has no includes of the user's, and its macros and
//! conditions mean what they do on every other back end. It asks for NVIDIA's own CUDA headers.
//! What it needs of the standard headers is copied from the bundled ones.

mod select;
mod write;

use cuda2wasm_ir::{Module, SourceFile};

use crate::error::Result;
use crate::sema::context::Cx;
use crate::sema::entity::Function;

/// The bundled headers that stand for NVIDIA's, and that NVRTC does not have built in.
const CUDA_HEADERS: [&str; 10] = [
    "cuda_fp16.h",
    "cuda_bf16.h",
    "cuda_fp8.h",
    "cuComplex.h",
    "curand_kernel.h",
    "mma.h",
    "cooperative_groups.h",
    "cooperative_groups/memcpy_async.h",
    "cooperative_groups/reduce.h",
    "cooperative_groups/scan.h",
];

/// The text for `kernels`, which have been lowered to `module`.
pub(crate) fn text<'a>(
    cx: Cx<'a>,
    kernels: &[&'a Function<'a>],
    module: &Module,
) -> Result<String> {
    let loaded = |header: &&&str| {
        cx.unit.sources.files().iter().any(|file| bundled_path(file) == Some(header))
    };
    let includes =
        CUDA_HEADERS.iter().filter(loaded).map(|header| format!("#include <{header}>\n"));
    let preamble = includes.collect::<String>() + include_str!("preamble.h");
    Ok(write::ranges(cx.unit, preamble, &select::ranges(cx, kernels, module)?))
}

/// How an `#include` names a file, if it is a bundled one.
fn bundled_path(file: &SourceFile) -> Option<&str> {
    Some(file.name.split_once('/').filter(|_| file.library)?.1)
}
